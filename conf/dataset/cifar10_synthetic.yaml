defaults: [_ten_classes, _self_]

label: Synthetic data of CIFAR-10's size
kind: synthetic
role: cifar10
generator: splh_bench.data.generators.synthetic
shape: [60000, 4096]
n_classes: 10
