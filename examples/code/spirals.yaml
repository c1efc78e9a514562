# Sweeps a PyTorch script that uses argparse and prints its score. `python3` must have torch.
study: command
command: [python3, spirals.py, "{args}"]
metrics: {stdout: 'val_loss=(?P<val_loss>\S+)'}
metric: val_loss
goal: min
outputs: [model.pt]
seeds: 3
params:
  lr: [0.003, 0.03]
  layers: {values: [[32], [32, 32]]}
  amsgrad: [false, true]
