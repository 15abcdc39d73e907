_target_: careless.Memoriser
label: Memoriser
