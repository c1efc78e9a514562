# Twenty latent factors behind the features: the risk is low once there are at
# least as many components. With alpha above 0, the later factors are weak.
study: pcr
datasets:
  - {generate: latent}
seeds: 10
params:
  train_rows: 400
  gamma: {from: 0.3, to: 30, count: 11, log: true}
  latent_dim: 20
  alpha: [0, 0.25]
  components: [5, 15, 20, 40]
