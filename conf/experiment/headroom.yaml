defaults: [_beyond, _self_]

title: Headroom
draw: splh_bench.paper.beyond.headroom
grid:
  bits: [8, 16, 32, 48, 64, 128]
