defaults: [_paper, _self_]

title: Fig. 4
draw: splh_bench.report.outputs.curve_figures.learning_curves
datasets: [places205]
if_missing: {places205: cifar100_resnet18}
curve: true
