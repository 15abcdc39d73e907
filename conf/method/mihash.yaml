_target_: splh_bench.baselines.mihash.MIHash
label: MIHash
theta: 0.0
reservoir_size: 1000
A: 10.0
tuned:
  places205: {reservoir_size: 5000}
cite: cakir2017mihash
search:
  eta: [0.1, 0.3, 1.0, 3.0, 10.0]
  A: [2.5, 5.0, 10.0, 20.0]
  exact_gradient: [false, true]
