defaults: [_beyond, _self_]

title: Headroom
draw: headroom
grid:
  bits: [8, 16, 32, 48, 64, 128]
