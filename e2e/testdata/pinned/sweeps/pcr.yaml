study: pcr
datasets:
  - {generate: isotropic, params: {train_rows: 12, gamma: 2}}
  - {path: yields.csv, label: yield}
seeds: 2
params:
  components: 3
