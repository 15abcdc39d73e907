_target_: splh_bench.baselines.oselh.OSelH
label: OSelH
C: 1.0
alpha: 10.0
