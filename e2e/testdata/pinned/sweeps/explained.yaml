# Asks for its explanations itself.
datasets: [plants.csv]
seeds: 2
split: {seed: 0}
explain: {explainers: [shap, saliency, permutation], rows: 4, background: 5, local: 1}
params:
  method: [pcsinit, pca-nn]
  hidden_layers: 1
  epochs: 2
  freeze: 1
  learning_rate: 0.01
