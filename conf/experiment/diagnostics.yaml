defaults: [_beyond, _self_]

title: Behind the scores
draw: diagnostics
grid:
  bits: [8, 32, 128]
