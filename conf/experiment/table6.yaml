defaults: [_paper, _self_]

title: Table VI
draw: scores
datasets: [mnist]
