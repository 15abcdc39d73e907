defaults: [_compare, _self_]

title: Sensitivity
draw: splh_bench.report.sensitivity.sensitivity
vary: search
scores: [map]
curve: false
grid:
  method: []
  bits: [32]
  seed: [0, 1, 2]
