_target_: splh_bench.baselines.lsh.LSH
label: LSH
