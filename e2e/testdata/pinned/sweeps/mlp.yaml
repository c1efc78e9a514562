# Every method, with models and kept checkpoints. It is explained afterwards.
datasets: [plants.csv]
seeds: 2
split: {validation: 0.2}
keep_checkpoints: true
params:
  hidden_layers: 1
  epochs: 3
  freeze: 1
  subset: 0.5
  learning_rate: 0.01
