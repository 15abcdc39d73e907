_target_: splh_bench.metrics.compatibility.Compatibility
label: Compatibility
brings: [compatibility_matrix]
