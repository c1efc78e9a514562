"""The problems of bench/search.py that look like training: their parameters, and their losses."""

import math
import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from functions import Vector
from sklearn.datasets import load_diabetes, load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVR

# A configuration has the parameters that apply, by name. The value of a choice is its index.
Config = dict[str, float]


@dataclass
class Parameter:
    """Either a number of choices, or a range."""

    name: str
    low: float = 0
    high: float = 0
    log: bool = False
    integer: bool = False
    choices: int = 0
    ordered: bool = False
    when: tuple[str, list[int]] | None = None  # it applies only if an earlier parameter has one of these choices


SGD, ADAM, RMSPROP = range(3)
CONSTANT, STEP, COSINE = range(3)
CONDITIONAL_SPACE = [
    Parameter("optimizer", choices=3),
    Parameter("rate", 1e-5, 1, log=True),
    Parameter("momentum", 0, 0.99, when=("optimizer", [SGD, RMSPROP])),
    Parameter("epsilon", 1e-10, 1e-2, log=True, when=("optimizer", [ADAM])),
    Parameter("schedule", choices=3),
    Parameter("decay", 0.05, 0.95, when=("schedule", [STEP])),
    Parameter("layers", 1, 8, integer=True),
    Parameter("width", choices=6, ordered=True),
    Parameter("activation", choices=4),
]


def conditional(c: Config) -> float:
    """A made-up loss whose minimum is 0. The optimizer that is best needs its momentum tuned, and a rate to match."""
    optimizer = int(c["optimizer"])
    loss = [0, 0.1, 0.2][optimizer]
    best_rate = [-1, -3, -3.5][optimizer]
    if optimizer == ADAM:
        loss += 0.01 * (math.log10(c["epsilon"]) + 7) ** 2
    else:
        loss += 0.8 * (c["momentum"] - 0.8) ** 2
        best_rate -= c["momentum"]
    loss += 0.5 * math.log1p((math.log10(c["rate"]) - best_rate) ** 2)
    loss += [0.15, 0, 0.05][int(c["schedule"])]
    if c["schedule"] == STEP:
        loss += (c["decay"] - 0.3) ** 2
    loss += 0.02 * (c["layers"] + c["width"] - 8) ** 2 + 0.01 * (c["layers"] - 5) ** 2
    return loss + [0.12, 0.3, 0, 0.06][int(c["activation"])]


@cache
def diabetes() -> tuple[Vector, Vector]:
    x, y = load_diabetes(return_X_y=True)
    return scale(x), scale(y)


SVR_SPACE = [
    Parameter("C", 1e-2, 1e2, log=True),
    Parameter("gamma", 1e-4, 1, log=True),
    Parameter("epsilon", 1e-2, 2, log=True),
]


def svr(c: Config) -> float:
    """The mean squared error of support vector regression, over three folds."""
    x, y = diabetes()
    folds = np.arange(len(y)) % 3
    predicted = np.empty(len(y))
    for fold in range(3):
        held_out = folds == fold
        model = SVR(**c).fit(x[~held_out], y[~held_out])
        predicted[held_out] = model.predict(x[held_out])
    return float(((predicted - y) ** 2).mean())


@cache
def digits() -> tuple[Vector, Vector]:
    x, y = load_digits(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    return x[order] / 16, y[order]


MLP_SPACE = [
    Parameter("rate", 1e-4, 1, log=True),
    Parameter("penalty", 1e-6, 1, log=True),
    Parameter("beta", 0, 0.99),
    Parameter("units", 8, 128, log=True, integer=True),
    Parameter("batch", choices=4, ordered=True),
    Parameter("activation", choices=3),
]


def mlp(c: Config) -> float:
    """The cross-entropy on held-out digits of a network with one hidden layer, after six epochs on 600."""
    x, y = digits()
    model = MLPClassifier(
        hidden_layer_sizes=[int(c["units"])],
        activation=["relu", "tanh", "logistic"][int(c["activation"])],
        alpha=c["penalty"],
        batch_size=[32, 64, 128, 256][int(c["batch"])],
        learning_rate_init=c["rate"],
        beta_1=c["beta"],
        max_iter=6,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(x[:600], y[:600])
    return float(log_loss(y[600:], model.predict_proba(x[600:])))
