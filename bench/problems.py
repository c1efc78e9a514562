"""The problems of bench/search.py. They were fixed before the sampler gp was written: do not fit them to it."""

from collections.abc import Callable
from dataclasses import dataclass

import functions
import numpy as np
import tasks
from functions import Vector
from tasks import Config, Parameter

REPLICATES = 3  # of each evaluation of a noisy problem, as a sweep has seeds


@dataclass
class Problem:
    name: str
    space: list[Parameter]
    losses: Callable[[Config], list[float]]  # one for each metric
    minimum: float | None = None  # if it is known
    noise: float = 0  # the standard deviation of one replicate
    reference: tuple[float, float] | None = None  # with two metrics, the corner that bounds the hypervolume


class Run:
    """One search of a problem. It evaluates what a sampler proposes, and scores the whole."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self.random = np.random.default_rng(seed)
        self.true: list[list[float]] = []
        self.observed: list[list[float]] = []

    def evaluate(self, config: Config) -> tuple[list[float], float]:
        """Returns the losses that the sampler sees, and the standard error of the first."""
        losses = self.problem.losses(config)
        errors = self.problem.noise * self.random.standard_normal(REPLICATES)
        self.true.append(losses)
        self.observed.append([losses[0] + float(errors.mean()), *losses[1:]])
        return self.observed[-1], float(errors.std(ddof=1) / np.sqrt(REPLICATES))

    def score(self) -> float:
        """The hypervolume for two metrics. For one, the true loss of the point that was observed to be best."""
        if self.problem.reference:
            return hypervolume(self.true, self.problem.reference)
        return self.true[self.observed.index(min(self.observed))][0]


def hypervolume(losses: list[list[float]], reference: tuple[float, float]) -> float:
    """The area between the Pareto front and the reference."""
    area = 0.0
    right, top = reference
    for x, y in sorted(losses):
        if x < right and y < top:
            area += (right - x) * (top - y)
            top = y
    return area


def cube(dimensions: int) -> list[Parameter]:
    return [Parameter(f"x{i}", 0, 1) for i in range(dimensions)]


def vector(config: Config) -> Vector:
    return np.array(list(config.values()))


def standard(
    name: str, function: Callable[[Vector], float], bounds: list[tuple[float, float]], minimum: float, noise: float = 0
) -> Problem:
    """Every sampler searches the unit cube, which is stretched to the bounds here."""
    low, high = np.array(bounds).T
    return Problem(name, cube(len(bounds)), lambda c: [function(low + (high - low) * vector(c))], minimum, noise)


PROBLEMS = [
    standard("Branin", functions.branin, [(-5, 10), (0, 15)], 5 / (4 * np.pi)),
    standard("Hartmann-6", functions.hartmann6, [(0, 1)] * 6, -3.322368),
    standard("Rosenbrock-4", functions.rosenbrock, [(-5, 10)] * 4, 0),
    standard("Ackley-5", functions.ackley, [(-32.768, 32.768)] * 5, 0),
    standard("Noisy-Hartmann-3", functions.hartmann3, [(0, 1)] * 3, -3.86278, noise=0.2),
    Problem("Conditional-9", tasks.CONDITIONAL_SPACE, lambda c: [tasks.conditional(c)], minimum=0),
    Problem("SVR-diabetes", tasks.SVR_SPACE, lambda c: [tasks.svr(c)]),
    Problem("MLP-digits", tasks.MLP_SPACE, lambda c: [tasks.mlp(c)]),
    Problem("Branin-Currin", cube(2), lambda c: functions.branin_currin(vector(c)), reference=(18, 6)),
    Problem("DTLZ2-6", cube(6), lambda c: functions.dtlz2(vector(c)), reference=(1.1, 1.1)),
]
