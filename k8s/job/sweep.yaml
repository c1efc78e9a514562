name: from-a-job
datasets:
  - {name: toy, generate: ssin, rows: 1000}
seeds: 3
params:
  variance: [0.8, 0.95]
  epochs: 60
