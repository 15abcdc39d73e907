defaults: [_ten_classes, _self_]

label: CIFAR-10
kind: paper
qualifier: the authors' features
role: cifar10
files: {CIFAR10_VGG16_fc7.mat: null}  # no checksum is published
url: https://drive.google.com/uc?id=1uygdJYU5Lnd-Pj6l84_IE_e_6DYgybtF
cost: about 1 GB
features: trainCNN+testCNN if present
labels: trainLabels+testLabels if present
shape: [60000, 4096]
samples_in: rows
if_missing: Use the features that are rebuilt from the images, with dataset=cifar10_vgg16
