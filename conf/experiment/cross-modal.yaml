title: Cross-modal
draw: splh_bench.report.outputs.comparison.main_tables
datasets: [wiki, uci_digits]
grid:
  method: [ocmfh, lemon, doch, rohlse, docmh, codeword_ridge, dlfh]
  bits: [16, 32, 64]
  seed: [0, 1, 2, 3, 4]
  tuning: any
variants:
  rehashed: {database_codes: rehashed}
  own codes: {database_codes: own}
