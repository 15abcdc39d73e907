defaults: [_beyond, _self_]

title: Classes in turn
draw: splh_bench.paper.beyond.forgetting
curve: true
grid:
  split: by_class
