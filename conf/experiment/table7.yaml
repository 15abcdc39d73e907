defaults: [_paper, _datasets, _self_]

title: Table VII
draw: times
timed: true
grid:
  bits: [32]
