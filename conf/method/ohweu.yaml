_target_: splh_bench.baselines.ohweu.OHWEU
label: OHWEU
C: 0.1
warmup: 300
