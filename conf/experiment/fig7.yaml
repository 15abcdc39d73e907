defaults: [_paper, _self_]

title: Fig. 7
draw: splh_bench.report.curves.precision_curves
datasets: [cifar10]
