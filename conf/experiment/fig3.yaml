defaults: [_paper, _self_]

title: Fig. 3
draw: learning_curves
datasets: [cifar10]
curve: true
