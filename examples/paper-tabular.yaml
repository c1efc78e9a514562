# The tabular part of the PCsInit study: 5 data sets × 6 methods × 10 seeds.
name: paper-tabular
datasets: [heart, ionosphere, parkinson, micromass, htad]
seeds: 10
params:
  method: [pcsinit, pcsinit-act, pcsinit-sub, pca-nn, raw-mlp, zca-mlp]
  variance: 0.95
  freeze: 30
  subset: 0.2
  epochs: 200
