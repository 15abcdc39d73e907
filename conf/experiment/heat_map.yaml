defaults: [sensitivity, _self_]

title: Two parameters
draw: splh_bench.report.outputs.sensitivity_figures.two_parameters
vary: heat_map
