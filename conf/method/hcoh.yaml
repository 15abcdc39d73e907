_target_: splh_bench.baselines.hcoh.HCOH
label: HCOH
n_t: 1
eta: 0.2
tuned:
  places205: {eta: 0.1}
