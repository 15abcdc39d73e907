_target_: splh_bench.baselines.pq.ProductQuantisation
label: PQ
rotation: random
tuned:  # chosen on validation data, as docs/reference/methods.md describes
  mnist: {rotation: none}
  cifar10: {rotation: none}
  file: {rotation: random}
cite: jegou2011pq
search:
  rotation: [none, random, opq]
