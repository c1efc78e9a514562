# The grid whose trials `simulate race` draws from: 36 configurations on each data set.
datasets: [heart, htad]
seeds: 40
split: {validation: 0.2}
keep_models: false
params:
  method: [pcsinit, pca-nn, raw-mlp]
  learning_rate: [1e-4, 1e-3, 1e-2, 1e-1]
  hidden_layers: [1, 3, 5]
  epochs: 40
  freeze: 10
