_target_: splh_bench.metrics.standard.MeanAveragePrecision
label: mAP
always: true
