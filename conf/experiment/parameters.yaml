defaults: [_compare, _self_]

title: Parameters
draw: splh_bench.report.outputs.parameter_table.parameters
