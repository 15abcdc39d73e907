# Codes that were made elsewhere, on the splits of `splh-bench export`.
_target_: splh_bench.runs.imported.ImportedCodes
label: Codes
path: null  # such as codes/{bits}bit_seed{seed}.mat
