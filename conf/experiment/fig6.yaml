defaults: [_paper, _datasets, _self_]

title: Fig. 6
draw: learning_auc
curve: true
