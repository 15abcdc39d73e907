_target_: splh_bench.metrics.compatibility.CompatibilityMatrixRow
label: Matrix of compatibility
