_target_: splh_bench.baselines.sdh.SDH
label: SDH
n_anchors: 1000
sigma: 0.4
lam: 1.0
delta: 0.01
