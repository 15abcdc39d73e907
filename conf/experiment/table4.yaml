defaults: [_paper, _self_]

title: Table IV
draw: scores
datasets: [cifar10]
