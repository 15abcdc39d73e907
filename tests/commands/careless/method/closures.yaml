_target_: careless.Closures
label: Closures
