defaults: [_ten_classes, _self_]

label: MNIST
kind: paper
role: mnist
source: mnist
url: https://ossci-datasets.s3.amazonaws.com/mnist/
shape: [70000, 784]
if_missing: All four IDX files are needed. dataset=digits needs no download.
