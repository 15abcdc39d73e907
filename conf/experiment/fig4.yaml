defaults: [_paper, _self_]

title: Fig. 4
draw: splh_bench.report.curves.learning_curves
datasets: [places205]
curve: true
