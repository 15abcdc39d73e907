_target_: splh_bench.baselines.ohweu.OHWEU
label: OHWEU
C: 0.1
warmup: 300
tuned:
  file: {C: 0.02, warmup: 4000}  # 300 samples are too few for ITQ where there are many classes
cite: weng2020ohweu
search:
  C: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
  warmup: [300, 1000, 4000]
