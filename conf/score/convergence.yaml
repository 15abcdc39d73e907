# What a method reports as it learns, for experiment=convergence.
_target_: splh_bench.metrics.standard.Convergence
label: Convergence
