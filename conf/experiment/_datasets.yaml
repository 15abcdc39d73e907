# A stand-in joins when it is available and nothing before it has taken its place.
datasets: [cifar10, places205, mnist, cifar10_resnet18, cifar100_resnet18]
grid:
  dataset.stands_in: true
