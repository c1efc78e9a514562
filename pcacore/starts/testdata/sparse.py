"""Reads rows and settings as JSON, and prints scikit-learn's sparse components for each sparsity."""

import json
import sys

import numpy as np
from sklearn.decomposition import SparsePCA

given = json.load(sys.stdin)
x = np.array(given["Rows"])
r = given["R"]
left, values, right = np.linalg.svd(x, full_matrices=False)
found = []
for sparsity in given["Sparsities"]:
    model = SparsePCA(
        r,
        alpha=sparsity * np.sqrt(len(x)),
        U_init=left[:, :r].copy(),
        V_init=values[:r, None] * right[:r],
        tol=1e-14,
        max_iter=5000,
    )
    found.append(model.fit(x).components_.tolist())
json.dump(found, sys.stdout)
