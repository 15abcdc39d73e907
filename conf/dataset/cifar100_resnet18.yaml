defaults: [_places205_protocol, _self_]

label: CIFAR-100 ResNet-18
kind: stand-in
stands_in: false  # only in the paper's experiments, where it takes the place of Places205
about:
  any: >-
    The CIFAR-100 features are those of timm's resnet18.a1_in1k, reduced to 128 by PCA.
queries_per_class: 10
stream: 50000
files: {cifar100_resnet18_pca128.h5: null}
shipped: cifar100_resnet18
build:
  source: cifar100
  model: resnet18.a1_in1k
  preprocessing: {crop_pct: 1.0, interpolation: bilinear}  # all 32 pixels, enlarged to 224
  pca: 128
cost: a download of 0.2 GB, and about 40 minutes on two cores
