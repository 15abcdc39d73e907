_target_: careless.Forgetter
label: Forgetter
