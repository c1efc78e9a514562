"""Runs one of our samplers, or one of Optuna's, on a problem of bench/search.py, one proposal at a time."""

import json
import subprocess
import sys
import warnings
from pathlib import Path

import optuna
from problems import Run
from tasks import Config, Parameter

PEERS = {
    "optuna-tpe": optuna.samplers.TPESampler,
    "optuna-gp": optuna.samplers.GPSampler,
    "optuna-nsga2": optuna.samplers.NSGAIISampler,
}


def dimension(p: Parameter, names: list[str]) -> dict[str, object]:
    """A parameter as a search.Dimension."""
    conditions = [{"Dimension": names.index(p.when[0]), "Choices": p.when[1]}] if p.when else []
    return {
        "Min": p.low,
        "Max": p.high,
        "Log": p.log,
        "Integer": p.integer,
        "Choices": p.choices,
        "Ordered": p.ordered,
        "When": conditions,
    }


def ours(program: Path, algorithm: str, run: Run, seed: int, evaluations: int) -> None:
    names = [p.name for p in run.problem.space]
    space = json.dumps([dimension(p, names) for p in run.problem.space])
    command = [str(program), algorithm, str(seed), str(evaluations)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sampler:
        assert sampler.stdin and sampler.stdout
        print(space, file=sampler.stdin, flush=True)
        for line in sampler.stdout:
            config = {name: value for name, value in zip(names, json.loads(line), strict=True) if value is not None}
            losses, noise = run.evaluate(config)
            print(json.dumps({"Loss": losses[0], "Others": losses[1:], "Noise": noise}), file=sampler.stdin, flush=True)
    if sampler.returncode != 0 or len(run.true) != evaluations:
        sys.exit(f"{' '.join(command)} ended with code {sampler.returncode} after {len(run.true)} points")


def suggest(trial: optuna.Trial, p: Parameter) -> float:
    if p.ordered:  # as an integer, so that Optuna knows of the order too
        return float(trial.suggest_int(p.name, 0, p.choices - 1))
    if p.choices:
        return float(trial.suggest_categorical(p.name, list(range(p.choices))))
    if p.integer:
        return float(trial.suggest_int(p.name, int(p.low), int(p.high), log=p.log))
    return float(trial.suggest_float(p.name, p.low, p.high, log=p.log))


def theirs(peer: str, run: Run, seed: int, evaluations: int) -> None:
    def objective(trial: optuna.Trial) -> list[float]:
        config: Config = {}
        for p in run.problem.space:
            if not p.when or config[p.when[0]] in p.when[1]:
                config[p.name] = suggest(trial, p)
        losses, _ = run.evaluate(config)  # Optuna takes no standard error
        return losses

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    metrics = 2 if run.problem.reference else 1
    study = optuna.create_study(sampler=PEERS[peer](seed=seed), directions=["minimize"] * metrics)
    study.optimize(objective, n_trials=evaluations)
