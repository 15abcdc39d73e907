_target_: splh_bench.metrics.costs.BytesPerItem
label: Bytes per item
