_target_: careless.Careful
label: Careful
