_target_: careless.TwoBits
label: TwoBits
