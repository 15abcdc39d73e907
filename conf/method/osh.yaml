_target_: splh_bench.baselines.osh.OSH
label: OSH
eta: 0.1
boosting: false
cite: cakir2017osh
search:
  eta: [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0]
  boosting: [false, true]
