# The first queries' ten nearest items, for experiment=retrieved.
_target_: splh_bench.metrics.standard.TopTen
label: Top ten
