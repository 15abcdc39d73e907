label: Digits (demo data)
kind: demo
generator: splh_bench.data.generators.digits
queries_per_class: 20
stream: 1500
checkpoint_every: 250
freeze_every: 250
