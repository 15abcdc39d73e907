defaults: [_compare, _self_]

title: Cost
draw: splh_bench.report.outputs.cost_figures.against_time
scores: [map, search_ms, bytes_per_item]
curve: false
timed: true
grid:
  bits: [32]
  seed: [0, 1]
