_target_: ordinary.Counted
