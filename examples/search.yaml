# 81 configurations on HTAD, of which halving trains only a few to the end.
datasets: [htad]
seeds: 3
search:
  algorithm: sobol
  configurations: 81
  stopping: {algorithm: halving, min_epochs: 10, factor: 3}
params:
  method: pcsinit
  learning_rate: {min: 1e-4, max: 1e-1, log: true}
  variance: {min: 0.7, max: 0.99}
  hidden_layers: {min: 1, max: 5}
  batch_size: [32, 64, 128]
