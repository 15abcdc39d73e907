defaults: [_paper, _datasets, _self_]

title: Fig. 6
draw: splh_bench.paper.figures.learning_areas
curve: true
