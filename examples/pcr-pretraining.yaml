# The components come from separate unlabelled rows, `pretrain` of them for each
# labelled one. Past the first 400, more help at alpha 0.25 and hardly at 0.
study: pcr
datasets:
  - {generate: latent}
seeds: 5
params:
  method: pcr
  train_rows: 400
  gamma: {from: 0.3, to: 30, count: 7, log: true}
  latent_dim: 20
  alpha: [0, 0.25]
  components: 20
  pretrain: [0, 1, 2, 5, 10]
