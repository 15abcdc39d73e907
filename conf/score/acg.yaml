_target_: splh_bench.metrics.graded.AverageCumulativeGain
label: ACG
at: k
