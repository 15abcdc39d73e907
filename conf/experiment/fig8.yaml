defaults: [_paper, _self_]

title: Fig. 8
draw: splh_bench.report.outputs.curve_figures.precision_curves
datasets: [places205]
if_missing: {places205: cifar100_resnet18}
