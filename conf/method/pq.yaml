_target_: splh_bench.baselines.pq.ProductQuantisation
label: PQ
cite: jegou2011pq
