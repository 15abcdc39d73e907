defaults: [_places205_protocol, _self_]

label: Synthetic data of Places205's size
kind: synthetic
generator: splh_bench.data.generators.synthetic
shape: [2448872, 128]
n_classes: 205
