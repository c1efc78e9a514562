# Do components from many unlabelled rows still help when those rows differ from
# the labelled ones? `shift` turns their latent factors by a share of a right angle.
study: pcr
datasets:
  - {generate: latent}
seeds: 10
params:
  method: [pcr, ridge, direct]
  train_rows: 100
  gamma: 5
  latent_dim: 10
  snr: 0.1
  label_noise: 0.5
  components: 10
  pretrain: [0, 2, 20]
  penalty: [0.03, 0.3, 3]
  shift: [0, 0.2, 0.4, 0.6, 0.8]
