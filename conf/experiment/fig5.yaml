defaults: [_paper, _self_]

title: Fig. 5
draw: learning_curves
datasets: [mnist]
curve: true
