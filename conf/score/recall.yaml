_target_: splh_bench.metrics.precision_recall.Recall
label: Recall
at: k
k: 100
