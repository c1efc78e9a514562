# Shares two of its three trials with mlp.yaml.
datasets: [plants.csv]
seeds: 3
split: {validation: 0.2}
params:
  method: pcsinit
  hidden_layers: 1
  epochs: 3
  freeze: 1
  learning_rate: 0.01
