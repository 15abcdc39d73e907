_target_: splh_bench.baselines.sketchhash.ReleasedSketchHash
label: SketchHash (released)
n_t: 50
