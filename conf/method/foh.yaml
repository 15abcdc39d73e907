# Its authors' values for CIFAR-10; they give none for MNIST or Places205.
_target_: splh_bench.baselines.foh.FOH
label: FOH
lam: 0.6
sigma: 0.8
eta_s: auto  # their 1.6 and 0.2 for ten equal classes
eta_d: auto
theta: 1.2
mu: 0.5
tau: 0.6
n_t: auto  # their 2,000, unless the stream has too few labelled samples
longest_chunk: 2000
tuned:
  digits: {longest_chunk: 250}  # the first chunk is only stored, so a short stream needs shorter chunks
cite: jia2023foh
search:
  lam: [0.2, 0.6, 1.8]
  eta_s: [0.8, 1.6, 3.2]
  eta_d: [0.05, 0.1, 0.2, 0.4]
