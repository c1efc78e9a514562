# Minimum-norm regression has a peak of risk at gamma = 1, and regression on a
# few principal components has none. The data is generated.
study: pcr
datasets:
  - {generate: isotropic}
seeds: 10
params:
  train_rows: 400
  gamma: {from: 0.3, to: 20, count: 15, log: true}
  components: [25, 50, 100]
