defaults: [_ten_classes, _self_]

label: CIFAR-10 (VGG16 features rebuilt with timm)
kind: rebuilt
role: cifar10
files: {cifar10_vgg16.h5: null}
copy: cifar10_vgg16.npz
shipped: cifar10_vgg16
shape: [60000, 4096]
about:
  any: >-
    The CIFAR-10 features are rebuilt from the images with timm's vgg16.tv_in1k, and are not the
    authors' own.
  ec5eceea42ceaf48: >-
    The CIFAR-10 features are rebuilt from the images, and are not the authors' own: fc7 of timm's
    vgg16.tv_in1k after its ReLU, at 224 px (bilinear, no crop), times 16 and rounded to bytes. The
    convolutions ran in 8-bit integers; the cosine to bfloat16 features is 0.999 on average and at
    least 0.96.
build:
  source: cifar10
  model: vgg16.tv_in1k
  preprocessing: {crop_pct: 1.0, interpolation: bilinear}  # all 32 pixels, enlarged to 224
  precision: auto
  scale: 16  # as in the published file, for the methods that take raw features
cost: a download of 0.7 GB, and 3 to 6 hours on two cores
