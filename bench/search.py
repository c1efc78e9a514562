"""Compares our samplers with Optuna's at their defaults: by regret on eight problems, and by hypervolume on two.

Usage: python bench/search.py [--results FILE] [--evaluations N] [--repeats N] [--first-seed N]
                              [--problems NAME ...] [--samplers NAME ...]
It needs go, optuna, torch, scipy, greenlet and scikit-learn.

Every sampler sees each result before its next proposal, and a cell is the median over the seeds. Regret is the true
loss of the best point observed, less the minimum. Where the minimum is unknown, the best of any run stands in.
The exit code is 1 if auto's regret is not below both of Optuna's on three quarters of the problems.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import optuna
import searchers
from problems import PROBLEMS, Problem, Run

OURS = ["sobol", "tpe", "auto"]
REGRET_PEERS = ["optuna-tpe", "optuna-gp"]
HYPERVOLUME_PEERS = ["optuna-nsga2", "optuna-tpe", "optuna-gp"]

Key = tuple[str, str, int, int]  # problem, sampler, seed, evaluations


class Results:
    """The scores of finished runs. They are kept in a file, a line each, so that a later call can go on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scores: dict[Key, float] = {}
        path.touch()
        for line in path.read_text().splitlines():
            problem, sampler, seed, evaluations, score = json.loads(line)
            self.scores[problem, sampler, seed, evaluations] = score

    def add(self, key: Key, score: float) -> None:
        self.scores[key] = score
        with self.path.open("a") as file:
            print(json.dumps([*key, score]), file=file)

    def minimum(self, problem: Problem) -> float:
        if problem.minimum is not None:
            return problem.minimum
        return min(score for key, score in self.scores.items() if key[0] == problem.name)


def medians(
    problem: Problem, samplers: list[str], args: argparse.Namespace, results: Results, program: Path
) -> dict[str, float]:
    """Each sampler's median regret or hypervolume, after making the runs that are missing."""
    middle = {}
    for sampler in samplers:
        scores = []
        for seed in range(args.first_seed, args.first_seed + args.repeats):
            key = (problem.name, sampler, seed, args.evaluations)
            if key not in results.scores:
                run = Run(problem, seed)
                if sampler in searchers.PEERS:
                    searchers.theirs(sampler, run, seed, args.evaluations)
                else:
                    searchers.ours(program, sampler, run, seed, args.evaluations)
                results.add(key, run.score())
            scores.append(results.scores[key])
        middle[sampler] = median(scores)
    if problem.reference:
        return middle
    return {sampler: loss - results.minimum(problem) for sampler, loss in middle.items()}


def table(
    title: str, problems: list[Problem], samplers: list[str], args: argparse.Namespace, results: Results, program: Path
) -> list[dict[str, float]]:
    """Prints the rows as they are finished, and returns them."""
    samplers = [sampler for sampler in samplers if sampler in args.samplers]
    problems = [problem for problem in problems if problem.name in args.problems]
    if not samplers or not problems:
        return []
    print(f"\n| {title} | {' | '.join(samplers)} |")
    print("|---" * (len(samplers) + 1) + "|")
    rows = []
    for problem in problems:
        rows.append(medians(problem, samplers, args, results, program))
        cells = " | ".join(f"{value:.4g}" for value in rows[-1].values())
        print(f"| {problem.name} | {cells} |", flush=True)
    return rows


def arguments() -> argparse.Namespace:
    problems = [problem.name for problem in PROBLEMS]
    samplers = OURS + HYPERVOLUME_PEERS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, help="keeps finished runs; delete a sampler's lines when it changes")
    parser.add_argument("--evaluations", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--problems", nargs="+", choices=problems, default=problems)
    parser.add_argument("--samplers", nargs="+", choices=samplers, default=samplers)
    return parser.parse_args()


def main() -> int:
    args = arguments()
    one_metric = [problem for problem in PROBLEMS if not problem.reference]
    two_metrics = [problem for problem in PROBLEMS if problem.reference]
    print(f"Optuna {optuna.__version__}, {args.evaluations} evaluations, {args.repeats} seeds from {args.first_seed}")
    with tempfile.TemporaryDirectory() as folder:
        results = Results(args.results or Path(folder) / "results.jsonl")
        program = Path(folder) / "sampler"
        subprocess.run(["go", "build", "-o", program, "./sampler"], cwd=Path(__file__).parent, check=True)
        regrets = table("Regret", one_metric, OURS + REGRET_PEERS, args, results, program)
        table("Hypervolume", two_metrics, OURS + HYPERVOLUME_PEERS, args, results, program)
    if not regrets or not {"auto", *REGRET_PEERS} <= set(args.samplers):
        return 0
    wins = sum(all(row["auto"] < row[peer] for peer in REGRET_PEERS) for row in regrets)
    print(f"\nauto's regret is below both of Optuna's on {wins} of {len(regrets)} problems")
    return 0 if wins >= 0.75 * len(regrets) else 1


if __name__ == "__main__":
    sys.exit(main())
