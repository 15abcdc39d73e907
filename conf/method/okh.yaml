_target_: splh_bench.baselines.okh.OKH
label: OKH
C: 0.001
alpha: 0.3
n_anchors: 300
tuned:
  places205: {C: 0.0001, alpha: 0.7}
