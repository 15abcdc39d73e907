_target_: splh_bench.baselines.anchor_ridge.AnchorRidge
label: Anchor ridge
# Chosen on split=validation; docs/reference/methods.md has the grid.
n_anchors: 4000
width: 1.0
ridge: 0.003
temperature: auto
cite: splhbench
is_control: true
search:
  width: [0.25, 0.5, 1.0, 2.0]
  ridge: [0.001, 0.003, 0.01, 0.1]
  temperature: [0.1, 0.3, 1.0]
