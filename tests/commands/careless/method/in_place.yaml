_target_: careless.InPlace
label: InPlace
