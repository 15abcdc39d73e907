_target_: splh_bench.metrics.precision_recall.Precision
label: Precision
at: k
k: 100
