defaults: [_paper, _datasets, _self_]

title: Fig. 11
draw: splh_bench.paper.figures.precision_areas
