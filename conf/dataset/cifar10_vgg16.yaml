defaults: [_ten_classes, _self_]

label: CIFAR-10 (VGG16 features rebuilt with timm)
kind: rebuilt
role: cifar10
file: cifar10_vgg16.h5
shape: [60000, 4096]
if_missing: "Make it with: splh-bench extract cifar10 data/cifar10_vgg16.h5 --model vgg16.tv_in1k"
