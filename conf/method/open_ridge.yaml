# One set for every dataset, chosen on split=validation; see docs/reference/methods.md.
_target_: splh_bench.baselines.open_ridge.OpenRidge
label: Open ridge
note: >-
  Open ridge is this project's own control: a kernel ridge regression on the classes, learned from
  running sums, that chooses its own ridge and adds an unsupervised term for classes that it has not seen.
warmup: 4000
variance: 0.8
whole_up_to: 160
n_anchors: 3000
width: 0.7
linear: 0.15
ridge: auto
temperature: 0.5
alpha: 0.5
cite: splhbench
is_control: true
search:
  width: [0.35, 0.7, 1.4]
  temperature: [0.25, 0.5, 1.0]
  alpha: [0.12, 0.25, 0.5, 1.0]
