# Enough configurations for tpe to go beyond its random start. They are ranked
# by loss, since accuracies on so few rows would tie.
datasets: [plants.csv]
seeds: 1
metric: validation_loss
search:
  algorithm: tpe
  configurations: 14
  stopping: {algorithm: halving, min_epochs: 1, factor: 3}
params:
  method: raw-mlp
  hidden_layers: 1
  epochs: 9
  learning_rate: {min: 1e-3, max: 1e-1, log: true}
