_target_: splh_bench.baselines.hcoh.HCOH
label: HCOH
n_t: 1
eta: 0.2
tuned:
  places205: {eta: 0.1}
cite: lin2018hcoh
search:
  eta: [0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6]
  n_t: [1, 10]
