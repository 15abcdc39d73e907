_target_: careless.Scrambler
label: Scrambler
