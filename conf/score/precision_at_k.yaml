_target_: splh_bench.metrics.standard.PrecisionAtK
label: Precision@K
always: true
