_target_: splh_bench.baselines.float_search.FloatSearch
label: Float search
