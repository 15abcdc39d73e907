_target_: splh_bench.baselines.sketchhash.ReleasedSketchHash
label: SketchHash (released)
n_t: 50
cite: leng2015sketchhash
search:
  n_t: [50, 100, 200, 400]
