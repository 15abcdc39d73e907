defaults: [_paper, _self_]

title: Table IV
draw: splh_bench.paper.tables.scores
datasets: [cifar10]
