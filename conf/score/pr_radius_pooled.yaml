_target_: splh_bench.metrics.precision_recall.CurveByRadius
label: precision against recall by radius, pooled over queries
pooled: true
