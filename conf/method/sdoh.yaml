_target_: splh_bench.baselines.sdoh.SDOH
label: SDOH
n_t: 2000
eta: 2.0
sigma: 0.3
tol: 1.0e-3
unit: 0.0  # the first chunk's largest value, as 255 is for pixels
tuned:
  cifar10: {eta: 0.05, sigma: 0.5, tol: 1.0e-4, unit: 1.0}
  cifar10_vgg16: {unit: 16.0}  # the published file holds the activations times 16
  places205: {n_t: 5000, sigma: 0.5, tol: 1.0e-4, scale_similar: 60.0, scale_dissimilar: 10.0, unit: 1.0}
  file: {unit: auto, n_t: auto}  # whatever the features' offset and scale, and the stream's length
  cifar100_resnet18: {n_t: 5000}
  mirflickr_tags: {n_t: 2000}
  digits: {n_t: 500}
cite: lin2019sdoh
search:
  eta: [0.05, 0.2, 0.5, 2.0, 8.0]
  sigma: [0.2, 0.3, 0.5]
