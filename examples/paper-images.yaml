# The images of paper.yaml, cut to about an hour of two cores: one initialiser, four seeds,
# a tenth of CIFAR-10, and short schedules for MNIST with about the same share of frozen epochs.
# Noise doubles r, so those trials get half the epochs.
name: paper-images
datasets:
  - cifar10-part
  - {name: mnist, from: mnist, params: {epochs: 12, freeze: 2}}
  - {name: noisy-mnist, from: mnist, params: {epochs: 6, freeze: 1, noise: 0.5}}
seeds: 4
