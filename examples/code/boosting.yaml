# Searches for LightGBM's parameters. `python3` must have lightgbm, pandas and scikit-learn.
study: command
command: [python3, boosting.py, "{args}"]
metrics: {csv: curve.csv}
metric: rmse
goal: min
outputs: [model.txt]
search: {algorithm: sobol, configurations: 12}
params:
  boosting: [gbdt, dart]
  drop_rate: {min: 0.05, max: 0.5, when: {boosting: dart}}
  learning_rate: {min: 0.01, max: 0.3, log: true}
  num_leaves: {min: 2, max: 32}
