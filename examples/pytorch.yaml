# Sweeps a PyTorch script. It needs a `python3` on PATH that has torch.
name: pytorch
study: command
command: [python3, train.py, --lr, "{learning_rate}", --width, "{width}", --epochs, "{epochs}"]
datasets:
  - {name: toy, generate: ssin, rows: 600, features: 10, informative: 3}
split: {validation: 0.2}
seeds: 2
params:
  learning_rate: [0.001, 0.02]
  width: 32
  epochs: 20
metric: validation_accuracy
goal: max
timeout: 10m
