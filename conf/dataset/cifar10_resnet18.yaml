defaults: [_ten_classes, _self_]

label: CIFAR-10 ResNet-18
kind: stand-in
stands_in: false  # only in the paper's experiments, where it takes the place of their features
role: cifar10
files: {cifar10_resnet18.h5: null}
build:
  source: cifar10
  model: resnet18.a1_in1k
  preprocessing: {crop_pct: 1.0, interpolation: bilinear}  # all 32 pixels, enlarged to 224
cost: a download of 0.2 GB, and about 40 minutes on two cores
