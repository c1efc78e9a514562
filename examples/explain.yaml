# Does SHAP find the features that decide the label? In each data set, only the first k of 20 do.
datasets:
  - {name: k3, generate: ssin, informative: 3}
  - {name: k4, generate: ssin, informative: 4}
  - {name: k5, generate: ssin, informative: 5}
  - {name: k6, generate: ssin, informative: 6}
  - {name: k7, generate: ssin, informative: 7}
seeds: 5
split: {seed: 0} # one split for all seeds, which stability needs
params:
  method: [pcsinit, pca-nn, raw-mlp]
explain: true
