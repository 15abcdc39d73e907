_target_: splh_bench.metrics.standard.DistinctCodes
label: Distinct codes
always: true
