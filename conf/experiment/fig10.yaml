defaults: [_paper, _self_]

title: Fig. 10
draw: precision_curves
datasets: [mnist]
