# Does a frozen PCA layer remove a network's double descent, as PCA does in regression?
# Both methods have one layer of ReLU units, whose width is swept. raw-mlp feeds it the
# 52 features, and pca-nn their first components. Wrong labels make the peak stand out.
datasets: [htad]
seeds: 10
baseline: raw-mlp
keep_models: false
params:
  method: [pca-nn, raw-mlp]
  hidden_layers: [0, 1] # the first layer of raw-mlp is itself its layer of ReLU units
  components: [4, 8, 16, 48]
  width: [2, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512]
  train_rows: 300
  label_noise: 0.2
  epochs: 2000
  learning_rate: 0.003
exclude:
  - {method: pca-nn, hidden_layers: 0}
  - {method: raw-mlp, hidden_layers: 1}
  - {method: raw-mlp, components: [4, 8, 16]} # with `width`, it has no use for them
