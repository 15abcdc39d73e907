defaults: [_paper, _self_]

title: Fig. 8
draw: splh_bench.report.curves.precision_curves
datasets: [places205]
