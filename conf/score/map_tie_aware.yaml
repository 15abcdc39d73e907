_target_: splh_bench.metrics.standard.TieAwareMeanAveragePrecision
label: Tie-aware mAP
always: true
