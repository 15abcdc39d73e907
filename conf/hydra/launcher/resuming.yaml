# Does the runs that have no record: on `jobs` processes, or where `launcher` says.
_target_: hydra_plugins.splh_bench_plugins.ResumingLauncher
