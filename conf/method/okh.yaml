_target_: splh_bench.baselines.okh.OKH
label: OKH
C: 0.001
alpha: 0.3
n_anchors: 300
tuned:
  places205: {C: 0.0001, alpha: 0.7}
  # The authors' kernel is so wide that, on other data, most items get the same few codes.
  file: {n_anchors: 0, C: 0.03, alpha: 0.5}
cite: huang2013okh
search:
  C: [1.0e-4, 1.0e-3, 0.01, 0.1, 1.0]
  alpha: [0.1, 0.3, 0.5, 0.7]
