_target_: splh_bench.metrics.standard.PrecisionInBall
label: Precision@H2
always: true
