defaults: [_compare, _self_]

title: Retrieved images
draw: splh_bench.report.gallery.retrieved
grid:
  bits: [32]
  seed: [0]
