_target_: ordinary.Parallel
