# The PCsInit study: 7 data sets and noisy MNIST × 6 methods × 3 initialisers × 10 seeds.
# The images take some ten days of one core, so choose parts with --dataset, or see paper-images.yaml.
name: paper
datasets:
  - heart
  - ionosphere
  - parkinson
  - micromass
  - htad
  - mnist
  - cifar10
  - {name: noisy-mnist, from: mnist, params: {noise: 0.5}} # pixels are in [0, 1]; the level is our choice
seeds: 10
params:
  method: [pcsinit, pcsinit-act, pcsinit-sub, pca-nn, raw-mlp, zca-mlp]
  init: [he, xavier, orthogonal]
  variance: 0.95
  freeze: 30
  subset: 0.2
  epochs: 200
