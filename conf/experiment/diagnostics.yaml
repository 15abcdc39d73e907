defaults: [_beyond, _self_]

title: Behind the scores
draw: splh_bench.paper.beyond.diagnostics
grid:
  bits: [8, 32, 128]
