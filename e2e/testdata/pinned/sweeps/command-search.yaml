# The trial with x = 52 is in the random start and fails, and tpe goes on from there.
study: command
command: [sh, train.sh, "{x}", "{epochs}", "52"]
inputs: [offset.txt]
seeds: 1
metric: score
search: {algorithm: tpe, configurations: 14}
params:
  x: {min: 1, max: 100}
  epochs: 1
