defaults: [_paper, _self_]

title: Fig. 4
draw: learning_curves
datasets: [places205]
curve: true
