defaults: [_compare, _self_]

title: Convergence
draw: splh_bench.report.outputs.sensitivity_figures.convergence
vary: nothing  # the focus method runs alone
scores: [convergence]
curve: false
grid:
  method: []
  bits: [32]
  seed: [0, 1, 2]
