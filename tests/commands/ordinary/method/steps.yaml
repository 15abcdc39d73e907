_target_: ordinary.Steps
