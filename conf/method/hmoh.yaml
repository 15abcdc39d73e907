_target_: splh_bench.baselines.hmoh.HMOH
label: HMOH
eta: 0.1
n_anchors: 300
tuned:
  cifar10: {eta: 0.01, n_anchors: 0}
  places205: {eta: 0.5, n_anchors: 800, width: 0.1}
cite: lin2020hmoh
search:
  width: [0.1, 0.2, 0.5, 1.0]
  n_anchors: [100, 300, 1000]
