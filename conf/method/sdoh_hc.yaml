# Its authors' values for CIFAR-10; they give none for MNIST, and no weights for Places205.
_target_: splh_bench.baselines.sdoh_hc.SDOHHC
label: SDOH-HC
alpha: 1.0
beta: 1.0
gamma: 1.0
delta: 1.0
theta: 0.1
epsilon: 0.1
eta: auto  # their 100, unless the classes outnumber the bits
n_t: 2000
n_anchors: 1000
tuned:
  file: {n_t: auto}  # a short stream needs shorter chunks
  cifar100_resnet18: {n_t: 2000}
  mirflickr_tags: {n_t: 2000}
  digits: {n_t: 500}
cite: zhang2023sdohhc
search:
  delta: [0.001, 0.01, 0.1, 1.0, 10.0]
  eta: [0.3, 3.0, 100.0]
