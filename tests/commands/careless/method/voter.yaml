_target_: careless.Voter
label: Voter
