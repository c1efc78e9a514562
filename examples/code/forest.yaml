# Sweeps a function. `python3` must have scikit-learn.
study: command
function: forest:objective
metric: accuracy
goal: max
seeds: 2
params:
  max_features: [sqrt, 1, 1.0]  # to scikit-learn, 1 is one feature and 1.0 is all of them
  max_depth: [2, null]
