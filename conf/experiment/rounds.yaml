title: SPLH's rounds
draw: splh_bench.report.outputs.sensitivity_figures.convergence
datasets: [mnist]
own_methods: false
scores: [convergence]
grid:
  method: [splh]
  bits: [32]
  seed: [0, 1, 2]
