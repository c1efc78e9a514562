"""Reads a list of split tables as JSON, and prints scikit-learn's predictions for each."""

import json
import sys
from typing import Any

import numpy as np
from sklearn.decomposition import PCA, KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler


def predictions(case: dict[str, Any]) -> dict[str, list[float]]:
    x = np.array(case["Rows"])
    train, test, unlabelled = case["Train"], case["Test"], case["Unlabelled"]
    y = np.array(case["Labels"])[train]
    k = case["Components"]

    def regress(scores: Any) -> Any:
        return LinearRegression().fit(scores[train], y).predict(scores[test])

    z = StandardScaler().fit(x[train]).transform(x)
    found = {"ridge": Ridge(alpha=len(train) * case["Penalty"]).fit(z[train], y).predict(z[test])}

    gamma = case["Gamma"] / x.shape[1]
    found["kernel"] = regress(KernelPCA(k, kernel="rbf", gamma=gamma, eigen_solver="dense").fit(z[train]).transform(z))
    landmarks = z[train[: case["Landmarks"]]]
    features = Nystroem(gamma=gamma, n_components=len(landmarks), random_state=0).fit(landmarks).transform(z)
    found["landmarks"] = regress(PCA(k, svd_solver="full").fit(features[train]).transform(features))

    z = StandardScaler().fit(x[unlabelled]).transform(x)
    found["pretrained"] = regress(PCA(k, svd_solver="full").fit(z[unlabelled]).transform(z))
    angle = case["Shift"] * np.pi / 2
    turn = np.eye(x.shape[1])
    for j in range(0, x.shape[1] - 1, 2):
        turn[j : j + 2, j : j + 2] = [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    found["shifted"] = regress(PCA(k, svd_solver="full").fit(z[unlabelled] @ turn.T).transform(z))
    return {name: values.tolist() for name, values in found.items()}


json.dump([predictions(case) for case in json.load(sys.stdin)], sys.stdout)
