# Does any start beat a tuned ordinary network or the linear baseline on a harder problem?
# Each method gets the same six candidates, and each seed chooses among them on its validation rows.
datasets: [heart, ionosphere, {from: parkinson, group: id}, micromass, htad]
seeds: 10
split: {test: 0.3, validation: 0.2}
metric: validation_balanced_accuracy # plain accuracy would reward ignoring the rare classes
baseline: raw-mlp
tune: [learning_rate, weight_decay]
keep_models: false
params:
  method: [pcsinit, kpcsinit, spcsinit, aeinit, raw-mlp, linear]
  learning_rate: [0.001, 0.003, 0.01]
  weight_decay: [0.0001, 0.01]
  hidden_layers: 2
  freeze: 10
  patience: 20
  train_rows: 1000 # more than any of them has, so all
# Beside the data as it is, each of these is a problem of its own.
include:
  - {train_rows: 50}
  - {label_noise: 0.3}
  - {imbalance: 10}
  - {shift: 0.5}
