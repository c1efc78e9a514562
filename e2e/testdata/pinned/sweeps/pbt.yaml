# Its journal has members that go on from each other's checkpoints.
datasets: [plants.csv]
seeds: 1
metric: validation_loss
keep_models: false
search:
  algorithm: random
  configurations: 4
  stopping: {algorithm: pbt, min_epochs: 2}
params:
  method: raw-mlp
  hidden_layers: 1
  epochs: 6
  learning_rate: {min: 1e-3, max: 1e-1, log: true}
