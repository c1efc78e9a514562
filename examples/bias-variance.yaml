# More components lower the bias and raise the variance.
name: bias-variance
datasets: [ionosphere]
seeds: 100 # with ten, the last step in variance is within the noise
params:
  method: pca-nn
  variance: [0.5, 0.8, 0.95, 0.99]
  epochs: 100
