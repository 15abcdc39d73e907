_target_: splh_bench.metrics.standard.MeanAveragePrecision
label: mAP
always: true
at: k  # as in score=map@1000
