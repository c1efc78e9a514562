name: small
datasets:
  - {name: toy, generate: ssin, rows: 30, features: 4, informative: 2}
seeds: 2
split: {validation: 0.2}
params:
  method: [pcsinit-sub, pca-nn]
  hidden_layers: 1
  epochs: 3
  freeze: 1
