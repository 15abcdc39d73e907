format_version: 1
methods:
  oselh:
    parameters: {C: 0.3, alpha: 10.0}
    trials: 6
    bits: [32]
    validation: {map: 0.811632}
