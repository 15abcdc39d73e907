_target_: splh_bench.baselines.itq.ITQ
label: ITQ
