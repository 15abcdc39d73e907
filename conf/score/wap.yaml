_target_: splh_bench.metrics.graded.WeightedAveragePrecision
label: WAP
at: k
