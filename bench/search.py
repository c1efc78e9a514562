"""Compares our samplers' median regret with that of Optuna's default TPE, on four standard functions.

Usage: python bench/search.py [--evaluations N] [--repeats N] [--first-seed N]   (needs go and optuna)

Regret is the best value found less the known minimum. Our TPE proposes its default batch at a time; Optuna sees every
result before its next proposal. The exit code is 1 unless ours beats random search and is within 1.25 times Optuna's.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import optuna
from numpy.typing import NDArray

Vector = NDArray[np.float64]


def branin(x: Vector) -> float:
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return float(valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10)


def hartmann(x: Vector) -> float:
    depths = np.array([1, 1.2, 3, 3.2])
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
    return float(-depths @ np.exp(-(np.array(steepness) * (x - np.array(centres)) ** 2).sum(axis=1)))


def rosenbrock(x: Vector) -> float:
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum())


def ackley(x: Vector) -> float:
    return float(20 + np.e - 20 * np.exp(-0.2 * np.sqrt((x**2).mean())) - np.exp(np.cos(2 * np.pi * x).mean()))


@dataclass
class Problem:
    name: str
    function: Callable[[Vector], float]
    bounds: list[tuple[float, float]]
    minimum: float

    def regret(self, unit: list[float]) -> float:
        """Both sides search the unit cube, which is stretched to the bounds here."""
        low, high = np.array(self.bounds).T
        return self.function(low + (high - low) * np.array(unit)) - self.minimum


PROBLEMS = [
    Problem("Branin", branin, [(-5, 10), (0, 15)], 5 / (4 * np.pi)),
    Problem("Hartmann-6", hartmann, [(0, 1)] * 6, -3.322368),
    Problem("Rosenbrock-4", rosenbrock, [(-5, 10)] * 4, 0),
    Problem("Ackley-5", ackley, [(-32.768, 32.768)] * 5, 0),
]


def ours(program: Path, algorithm: str, problem: Problem, seed: int, evaluations: int) -> float:
    command = [str(program), algorithm, str(seed), str(len(problem.bounds)), str(evaluations)]
    regrets = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sampler:
        assert sampler.stdin and sampler.stdout
        for line in sampler.stdout:
            regrets.append(problem.regret(json.loads(line)))
            print(regrets[-1], file=sampler.stdin, flush=True)
    if sampler.returncode != 0 or len(regrets) != evaluations:
        sys.exit(f"{' '.join(command)} ended with code {sampler.returncode} after {len(regrets)} points")
    return min(regrets)


def theirs(problem: Problem, seed: int, evaluations: int) -> float:
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    names = [f"x{i}" for i in range(len(problem.bounds))]
    study.optimize(lambda trial: problem.regret([trial.suggest_float(x, 0, 1) for x in names]), n_trials=evaluations)
    return float(study.best_value)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--evaluations", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.repeats)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    met = True
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "sampler"
        subprocess.run(["go", "build", "-o", program, "./sampler"], cwd=Path(__file__).parent, check=True)
        print(f"| Function | Random | Sobol | TPE | Optuna {optuna.__version__} | TPE / Optuna |")
        print("|---|---|---|---|---|---|")
        for problem in PROBLEMS:
            random, sobol, tpe = (
                median(ours(program, algorithm, problem, seed, args.evaluations) for seed in seeds)
                for algorithm in ["random", "sobol", "tpe"]
            )
            peer = median(theirs(problem, seed, args.evaluations) for seed in seeds)
            cells = " | ".join(f"{regret:.4g}" for regret in [random, sobol, tpe, peer])
            print(f"| {problem.name} | {cells} | {tpe / peer:.2f} |", flush=True)
            met = met and tpe < random and tpe <= 1.25 * peer
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
