_target_: splh_bench.metrics.precision_recall.RecallInRadius
label: Recall@H
at: radius
radius: 2
