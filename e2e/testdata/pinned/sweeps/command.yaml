# The trial with x = 3 fails.
study: command
command: [sh, train.sh, "{x}", "{epochs}", "3"]
inputs: [offset.txt]
seeds: 1
metric: score
keep_checkpoints: true
params:
  x: [1, 2, 3]
  epochs: 2
