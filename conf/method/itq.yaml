_target_: splh_bench.baselines.itq.ITQ
label: ITQ
cite: gong2011itq
