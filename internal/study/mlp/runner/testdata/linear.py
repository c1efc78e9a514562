"""Reads a split table as JSON, and prints what scikit-learn's linear models make of its test rows."""

import json
import sys

import numpy as np
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

given = json.load(sys.stdin)
n, decay = given["TestFrom"], given["Decay"]
x, labels, targets = (np.array(given[name]) for name in ["Rows", "Labels", "Targets"])
x = StandardScaler().fit(x[:n]).transform(x)
logistic = LogisticRegression(C=1 / (n * decay), class_weight="balanced", tol=1e-10).fit(x[:n], labels[:n])
estimates = Ridge(alpha=n * decay / 2).fit(x[:n], targets[:n]).predict(x[n:])
found = {
    "Probabilities": logistic.predict_proba(x[n:]).ravel().tolist(),
    "Estimates": estimates.tolist(),
    "Scores": {
        "test_rmse": metrics.root_mean_squared_error(targets[n:], estimates),
        "test_mae": metrics.mean_absolute_error(targets[n:], estimates),
        "test_r2": metrics.r2_score(targets[n:], estimates),
    },
}
json.dump(found, sys.stdout)
