_target_: careless.Idle
label: Idle
