defaults: [_everyone, _rebuilt, _self_]

title: Tuned alike
draw: splh_bench.report.outputs.comparison.before_and_after
datasets: [mnist, cifar10, cifar100_resnet18, mirflickr_tags]
focus: splh
variants:
  Untuned: {tuning: none}
  Tuned: {tuning: any}
