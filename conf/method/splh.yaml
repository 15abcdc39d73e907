# Table III. The paper gives neither eta nor the pair weights; see docs/methods.md.
_target_: splh_bench.SPLH
label: SPLH
r: 100
sigma: 0.1
lambda1: 0.1
lambda2: 0.01
n_t: 100
eta: 2.0
tuned:
  places205: {r: 50, n_t: 1000}
cite: lin2020splh
search:
  eta: [0.25, 0.5, 1.0, 2.0, 4.0, 8.0]
  lambda1: [0.01, 0.1, 1.0]
  n_t: [50, 100, 200]
