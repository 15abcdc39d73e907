# Unless the user names the datasets.
if_missing: {cifar10: cifar10_vgg16}
