defaults: [_compare, _self_]

title: Main results
draw: splh_bench.report.comparison.main_tables
