defaults: [_paper, _self_]

title: Fig. 10
draw: splh_bench.report.curves.precision_curves
datasets: [mnist]
