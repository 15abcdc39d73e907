defaults: [_paper, _self_]

title: Table V
draw: splh_bench.paper.tables.scores
datasets: [places205]
if_missing: {places205: cifar100_resnet18}
