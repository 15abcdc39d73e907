# Codes that were made elsewhere, on the splits of `splh-bench export`.
_target_: splh_bench.runs.imported.ImportedCodes
label: Codes
path: null  # such as codes/{bits}bit_seed{seed}.mat
bit_order: null  # numpy, faiss or sentence-transformers, where packed codes meet unpacked ones
