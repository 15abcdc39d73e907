_target_: careless.Uncopied
label: Uncopied
