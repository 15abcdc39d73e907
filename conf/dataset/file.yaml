# Your own features. The protocol is MNIST's, scaled down for a small file.
path: null
