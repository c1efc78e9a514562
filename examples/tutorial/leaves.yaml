datasets: [{path: leaves.csv, label: species}]
split: {validation: 0.2}
params:
  method: [pcsinit, raw-mlp, linear]
  learning_rate: [0.001, 0.01]
