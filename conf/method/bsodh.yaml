_target_: splh_bench.baselines.bsodh.BSODH
label: BSODH
lam: 0.9
sigma: 0.8
eta_s: 1.2
eta_d: 0.2
n_t: auto  # longest_chunk, unless the stream has too few labelled samples
longest_chunk: 2000
tuned:
  cifar10: {lam: 0.6, sigma: 0.5}
  places205: {lam: 0.3, sigma: 0.5, eta_s: 1.0, eta_d: 0.0, longest_chunk: 10000}
  digits: {longest_chunk: 250}  # the first chunk is only stored, so a short stream needs shorter chunks
  file: {eta_s: 1.2, eta_d: auto, longest_chunk: 2000}  # η_d follows the classes' sizes
cite: lin2019bsodh
search:
  lam: [0.1, 0.3, 0.9, 2.7]
  eta_s: [0.6, 1.2, 2.4]
  eta_d: [0.0, 0.1, 0.2, 0.4]
