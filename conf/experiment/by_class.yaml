defaults: [_beyond, _self_]

title: Classes in turn
draw: forgetting
curve: true
grid:
  split: by_class
