_target_: splh_bench.baselines.sketchhash.SketchHash
label: SketchHash
sketch_size: 200
n_t: 50
tuned:
  places205: {sketch_size: 100}
cite: leng2015sketchhash
search:
  sketch_size: [100, 150, 200, 300]
  n_t: [25, 50, 100]
