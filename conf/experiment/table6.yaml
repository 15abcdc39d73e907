defaults: [_paper, _self_]

title: Table VI
draw: splh_bench.paper.tables.scores
datasets: [mnist]
