_target_: splh_bench.baselines.osh.OSH
label: OSH
eta: 0.1
boosting: false
