defaults: [_paper, _datasets, _self_]

title: Fig. 11
draw: precision_auc
