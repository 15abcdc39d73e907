_target_: splh_bench.baselines.mihash.MIHash
label: MIHash
theta: 0.0
reservoir_size: 1000
A: 10.0
tuned:
  places205: {reservoir_size: 5000}
