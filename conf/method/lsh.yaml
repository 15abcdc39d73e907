_target_: splh_bench.baselines.lsh.LSH
label: LSH
cite: charikar2002lsh
