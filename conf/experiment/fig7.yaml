defaults: [_paper, _self_]

title: Fig. 7
draw: precision_curves
datasets: [cifar10]
