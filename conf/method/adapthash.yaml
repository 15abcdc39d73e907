_target_: splh_bench.baselines.adapthash.AdaptHash
label: AdaptHash
alpha: 0.8
lam: 0.01
eta: 0.2
tuned:
  cifar10: {alpha: 0.9, eta: 0.1}
  places205: {alpha: 0.9, eta: 0.1}
