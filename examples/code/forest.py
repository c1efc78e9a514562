"""Scores a random forest on scikit-learn's breast cancer data."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score


def objective(max_features: float | str, max_depth: int | None, seed: int) -> float:
    x, y = load_breast_cancer(return_X_y=True)
    forest = RandomForestClassifier(20, max_features=max_features, max_depth=max_depth, random_state=seed)
    return float(cross_val_score(forest, x, y, cv=3).mean())
