seed: 0
epochs: 10
model:
  layers: [32]
optimiser:
  lr: 0.001
