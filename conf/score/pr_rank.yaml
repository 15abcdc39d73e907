_target_: splh_bench.metrics.precision_recall.CurveByRank
label: precision against recall by rank
