_target_: splh_bench.baselines.pq.ProductQuantisation
label: PQ
rotation: random
cite: jegou2011pq
search:
  rotation: [none, random, opq]
