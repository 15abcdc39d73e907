_target_: splh_bench.baselines.adapthash.AdaptHash
label: AdaptHash
alpha: 0.8
lam: 0.01
eta: 0.2
tuned:
  cifar10: {alpha: 0.9, eta: 0.1}
  places205: {alpha: 0.9, eta: 0.1}
  file: {alpha: 0.8, lam: 0.03, eta: auto}  # the authors' step makes long codes worse than random ones
cite: cakir2015adapthash
search:
  eta: [0.003, 0.01, 0.03, 0.1, 0.2, 0.6]
  alpha: [0.5, 0.65, 0.8, 0.9]
  lam: [0.0, 0.001, 0.01, 0.1]
