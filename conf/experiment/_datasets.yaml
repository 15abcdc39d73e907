# Stand-ins join when they are at hand.
datasets: [cifar10, places205, mnist, cifar10_resnet18, cifar100_resnet18]
