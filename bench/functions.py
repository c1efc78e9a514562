"""The standard test functions of bench/search.py. Lower is better."""

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]


def branin(x: Vector) -> float:
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return float(valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10)


def hartmann(x: Vector, steepness: list[list[float]], centres: list[list[float]]) -> float:
    depths = np.array([1, 1.2, 3, 3.2])
    return float(-depths @ np.exp(-(np.array(steepness) * (x - np.array(centres)) ** 2).sum(axis=1)))


def hartmann3(x: Vector) -> float:
    steepness: list[list[float]] = [[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]]
    centres = [
        [0.3689, 0.1170, 0.2673],
        [0.4699, 0.4387, 0.7470],
        [0.1091, 0.8732, 0.5547],
        [0.0381, 0.5743, 0.8828],
    ]
    return hartmann(x, steepness, centres)


def hartmann6(x: Vector) -> float:
    steepness = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    centres = [
        [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
        [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
        [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
        [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
    ]
    return hartmann(x, steepness, centres)


def rosenbrock(x: Vector) -> float:
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum())


def ackley(x: Vector) -> float:
    return float(20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - np.exp(np.cos(2 * np.pi * x).mean()))


def branin_currin(x: Vector) -> list[float]:
    """Two metrics on the unit square."""
    damping = 1 - np.exp(-1 / (2 * max(x[1], 1e-12)))
    ratio = np.polyval([2300, 1900, 2092, 60], x[0]) / np.polyval([100, 500, 4, 20], x[0])
    return [branin(15 * x - np.array([5, 0])), float(damping * ratio)]


def dtlz2(x: Vector) -> list[float]:
    """Two metrics on the unit cube, whose front is a quarter of the unit circle."""
    radius = 1 + ((x[1:] - 0.5) ** 2).sum()
    angle = x[0] * np.pi / 2
    return [float(radius * np.cos(angle)), float(radius * np.sin(angle))]
