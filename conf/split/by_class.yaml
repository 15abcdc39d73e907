_target_: splh_bench.protocol.by_class.ByClass
