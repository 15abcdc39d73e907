defaults: [_places205_protocol, _self_]

label: Places205
kind: paper
files: {Places205_AlexNet_fc7_PCA128.mat: null}  # no checksum is published
url: https://drive.google.com/uc?id=1EhE1EbSJyrzNGo-74HyUGls0JrDDuq7c
cost: over 1 GB
features: pca_feats if present  # the file also holds `images`
labels: labels if present
shape: [2448872, 128]  # the row count is unconfirmed, and may differ by 1%
samples_in: rows
if_missing: Use the stand-in, with dataset=cifar100_resnet18
