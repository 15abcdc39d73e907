defaults: [_beyond, _self_]

title: Unseen classes
draw: splh_bench.report.outputs.score_tables.variants
datasets: [mnist, cifar100_resnet18]
variants:
  Seen classes: {split: test}
  Unseen classes: {split: unseen, fold: [0, 1, 2, 3]}
