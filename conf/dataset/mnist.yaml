defaults: [_ten_classes, _self_]

label: MNIST
kind: paper
role: mnist
files:  # copies of MNIST differ in their gzip wrapping
  mnist/train-images-idx3-ubyte.gz: md5-unpacked:6bbc9ace898e44ae57da46a324031adb
  mnist/train-labels-idx1-ubyte.gz: md5-unpacked:a25bea736e30d166cdddb491f175f624
  mnist/t10k-images-idx3-ubyte.gz: md5-unpacked:2646ac647ad5339dbf082846283269ea
  mnist/t10k-labels-idx1-ubyte.gz: md5-unpacked:27ae3e4e09519cfbb04c329615203637
shipped: mnist
url: https://ossci-datasets.s3.amazonaws.com/mnist/
shape: [70000, 784]
cost: four files, 11 MB in all
if_missing: Use dataset=digits, which needs no download
