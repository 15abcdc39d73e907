defaults: [_online, _rebuilt, _self_]

title: Robustness
draw: splh_bench.report.outputs.stream_tables.stream_tables
datasets: [cifar10, cifar100_resnet18]
streams: [tasks, label_noise@0.4, unlabelled@0.9, long_tail]
partial: true
grid:
  tuning: any
