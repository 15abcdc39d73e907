defaults: [_paper, _self_]

title: Table V
draw: splh_bench.paper.tables.scores
datasets: [places205]
