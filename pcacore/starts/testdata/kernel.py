"""Reads rows and settings as JSON, and prints the rows' scores under scikit-learn's exact kernel PCA."""

import json
import sys

from sklearn.decomposition import KernelPCA

given = json.load(sys.stdin)
model = KernelPCA(given["R"], kernel="rbf", gamma=given["Gamma"], eigen_solver="dense")
json.dump(model.fit_transform(given["Rows"]).tolist(), sys.stdout)
