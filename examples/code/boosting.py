"""Trains LightGBM on scikit-learn's diabetes data, and writes its curve and its model."""

import argparse

import lightgbm
import pandas
from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--boosting", default="gbdt")
parser.add_argument("--learning_rate", type=float, default=0.1)
parser.add_argument("--num_leaves", type=int, default=31)
parser.add_argument("--drop_rate", type=float, default=0.1)
args = parser.parse_args()

x, x_val, y, y_val = train_test_split(*load_diabetes(return_X_y=True), random_state=0)
history: dict[str, dict[str, list[float]]] = {}
model = lightgbm.train(
    {**vars(args), "objective": "regression", "metric": "rmse", "verbosity": -1},
    lightgbm.Dataset(x, y),
    valid_sets=[lightgbm.Dataset(x_val, y_val)],
    callbacks=[lightgbm.record_evaluation(history)],
)
pandas.DataFrame(history["valid_0"]).to_csv("curve.csv", index=False)
model.save_model("model.txt")
