# Its journal has proposals, grants of seeds, stopped trials and a confirmation.
datasets: [plants.csv]
seeds: 2
metric: validation_loss
keep_models: false
search:
  algorithm: random
  configurations: 8
  confirm: 2
  stopping: {algorithm: asha, min_epochs: 1}
params:
  method: raw-mlp
  hidden_layers: 1
  epochs: 9
  learning_rate: {min: 1e-3, max: 1e-1, log: true}
