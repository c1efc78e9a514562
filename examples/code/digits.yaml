# Sweeps a Hydra application that logs to TensorBoard. `python3` must have hydra-core, scikit-learn and tensorboardX.
study: command
command: [python3, digits.py, "{args}"]
args: hydra
metrics: {tensorboard: runs/}
metric: val/accuracy
goal: max
reduce: best
seeds: 2
params:
  optimiser.lr: [0.001, 0.01]
  model.layers: {values: [[32], [64, 64]]}
