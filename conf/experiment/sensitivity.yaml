defaults: [_compare, _self_]

title: Sensitivity
draw: splh_bench.report.outputs.sensitivity_figures.sensitivity_by_dataset
vary: search
scores: [map]
curve: false
grid:
  method: []
  bits: [32]
  seed: [0, 1, 2]
