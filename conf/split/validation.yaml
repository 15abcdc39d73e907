_target_: splh_bench.protocol.validation.Validation
