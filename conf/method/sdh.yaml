_target_: splh_bench.baselines.sdh.SDH
label: SDH
n_anchors: 1000
sigma: 0.4
lam: 1.0
delta: 0.01
cite: shen2015sdh
search:
  sigma: [0.2, 0.4, 0.6, 0.9]
  delta: [0.001, 0.01, 0.1, 1.0]
