_target_: splh_bench.metrics.standard.EmptyBalls
label: Empty balls
always: true
