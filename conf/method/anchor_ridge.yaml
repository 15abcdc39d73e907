_target_: splh_bench.baselines.anchor_ridge.AnchorRidge
label: Anchor ridge
