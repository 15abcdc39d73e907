defaults: [_paper, _self_]

title: Fig. 5
draw: splh_bench.report.curves.learning_curves
datasets: [mnist]
curve: true
