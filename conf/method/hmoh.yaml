_target_: splh_bench.baselines.hmoh.HMOH
label: HMOH
eta: 0.1
n_anchors: 300
tuned:
  cifar10: {eta: 0.01, n_anchors: 0}
  places205: {eta: 0.5, n_anchors: 800, width: 0.1}
