# A small sweep over data sets, seeds, variance thresholds, freeze lengths and
# subset fractions. The data is generated, so it needs no network.
name: quickstart
datasets:
  - {name: narrow, generate: ssin, rows: 1000, features: 10, informative: 3}
  - {name: wide, generate: ssin, rows: 1000, features: 20, informative: 4}
seeds: 3
params:
  method: [pcsinit, pcsinit-act, pcsinit-sub, pca-nn, raw-mlp, zca-mlp]
  variance: [0.8, 0.95]
  freeze: [0, 20]
  subset: [0.1, 0.3]
  epochs: 60
