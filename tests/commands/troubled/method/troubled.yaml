_target_: troubled.Troubled
label: Troubled
