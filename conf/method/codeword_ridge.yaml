defaults: [_cross_modal, _self_]

_target_: splh_bench.baselines.codeword_ridge.CodewordRidge
label: Codeword ridge
xi: 1.0
cite: splhbench
is_control: true
search:
  xi: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0]
