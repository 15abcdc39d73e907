defaults: [_paper, _datasets, _self_]

title: Table VII
draw: splh_bench.paper.tables.times
timed: true
grid:
  bits: [32]
