_target_: splh_bench.metrics.precision_recall.PrecisionInRadius
label: Precision@H
at: radius
radius: 2
