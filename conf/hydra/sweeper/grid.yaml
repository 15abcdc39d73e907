# Every combination, as with Hydra's basic sweeper.
_target_: hydra_plugins.splh_bench_plugins.GridSweeper
max_batch_size: null
params: null
