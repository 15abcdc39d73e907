defaults: [_paper, _self_]

title: Fig. 8
draw: precision_curves
datasets: [places205]
