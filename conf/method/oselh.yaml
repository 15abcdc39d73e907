_target_: splh_bench.baselines.oselh.OSelH
label: OSelH
C: 1.0
alpha: 10.0
cite: weng2021oselh
search:
  C: [0.03, 0.1, 0.3, 1.0, 3.0]
  alpha: [0.1, 1.0, 10.0]
