defaults: [_paper, _self_]

title: Table V
draw: scores
datasets: [places205]
