_target_: splh_bench.SPLH
label: SPLH
note: >-
  SPLH's authors published no code. This implementation repeats the updates on each chunk; its default
  number of rounds and step size were chosen to match their tables.
short_note: SPLH's rounds and step size were fitted to its paper's tables.
# The paper's Table III.
r: 100
sigma: 0.1
lambda1: 0.1
lambda2: 0.01
n_t: 100
# The paper gives neither of these. docs/reference/methods.md says how they were chosen.
rounds: 10
eta: 1.5
tuned:
  places205: {r: 50, n_t: 1000}
cite: lin2020splh
ablations:
  λ1 = 0: {lambda1: 0.0}
  λ2 = 0: {lambda2: 0.0}
  No similar pairs: {similar_weight: 0.0}
  No dissimilar pairs: {dissimilar_weight: 0.0}
search:
  eta: [0.375, 0.75, 1.5, 3.0, 6.0, 12.0]
  lambda1: [0.01, 0.1, 1.0]
  n_t: [50, 100, 200]
