_target_: splh_bench.metrics.costs.SearchTime
label: Search time (ms)
k: 100
