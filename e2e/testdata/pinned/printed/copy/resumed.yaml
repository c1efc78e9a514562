# The run gets Ctrl-C during its longer trial. Small batches and many layers
# make epochs slow, which keeps the checkpoint's history short.
datasets: [plants.csv]
seeds: 1
params:
  method: raw-mlp
  hidden_layers: 30
  batch_size: 1
  epochs: [1, 223]
