# What do the variance threshold, the freeze and the subset change? pcsinit is the subset of all rows.
name: sensitivity
datasets: [heart, ionosphere, parkinson, micromass, htad]
seeds: 10
baseline: pcsinit
keep_models: false
params:
  method: [pcsinit, pcsinit-sub]
  variance: [0.5, 0.8, 0.95, 0.99]
  freeze: [0, 30, 100, 200] # 200 is all the epochs, as in pca-nn
  subset: [0.05, 0.2, 0.5]
