_target_: ordinary.Stopping
