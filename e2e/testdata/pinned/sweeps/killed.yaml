# The run is killed while its longer trial hangs in the third epoch.
study: command
command: [sh, train.sh, "5", "{epochs}", "0"]
inputs: [offset.txt]
seeds: 1
metric: score
params:
  epochs: [1, 4]
