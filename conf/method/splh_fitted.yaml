# Table III. The paper never gives eta; docs/methods.md says how it was chosen.
_target_: splh_bench.hashing.splh_fitted.FittedSPLH
label: SPLH (fitted)
r: 100
sigma: 0.1
lambda1: 0.1
lambda2: 0.01
n_t: 100
eta: 0.2
tuned:
  places205: {r: 50, n_t: 1000, eta: 0.003}
cite: lin2020splh
search:
  eta: [0.025, 0.05, 0.1, 0.2, 0.4, 0.8]
  lambda1: [0.01, 0.1, 1.0]
  n_t: [50, 100, 200]
