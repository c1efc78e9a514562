"""Times sweeps of a short PyTorch trial as whole commands: pcsweep, Optuna and Ray Tune, in turn.

Usage: python3 bench/program.py PCSWEEP [--trials 40 400] [--repeats 3]

This Python must have torch, optuna and ray with its Tune dependencies.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from isolation import ISOLATED
from measure import measure

SCRIPTS = Path(__file__).resolve().parent / "program"
CORES = len(os.sched_getaffinity(0))
ENVIRONMENT = {**os.environ, "OMP_NUM_THREADS": "1"}
TRIAL_SECONDS = 0.2


def calibrate() -> int:
    """Returns the epochs that take TRIAL_SECONDS here."""
    timing = "import timeit, train; print(min(timeit.repeat(lambda: train.train(0.01, 40, 20), number=1)) / 20)"
    epoch_seconds = float(subprocess.check_output([sys.executable, "-c", timing], cwd=SCRIPTS, env=ENVIRONMENT))
    return round(TRIAL_SECONDS / epoch_seconds)


def time_pcsweep(binary: str, trials: int, epochs: int, folder: Path) -> float:
    sweep = {
        "study": "command",
        "root": str(SCRIPTS),
        "command": [sys.executable, "train.py", "{args}"],
        "metrics": {"stdout": r"loss=(?P<loss>\S+)"},
        "metric": "loss",
        "search": {"algorithm": "random", "configurations": trials},
        "params": {"lr": {"min": 1e-4, "max": 1e-1, "log": True}, "width": {"min": 16, "max": 64}, "epochs": epochs},
    }
    (folder / "sweep.json").write_text(json.dumps(sweep))
    measured = measure([binary, "run", "sweep.json", "--json"], folder, ENVIRONMENT)
    assert json.loads(measured.output)["trials"]["computed"] == trials
    return measured.seconds


def time_peer(command: list[str], trials: int, epochs: int, folder: Path) -> float:
    measured = measure([*command, str(trials), str(epochs), str(CORES)], folder, ENVIRONMENT)
    assert int(measured.output.split()[-1]) == trials
    return measured.seconds


def time_tool(tool: str, binary: str, trials: int, epochs: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        if tool == "pcsweep":
            return time_pcsweep(binary, trials, epochs, Path(folder))
        isolation = ISOLATED if tool == "ray" else []
        return time_peer([*isolation, sys.executable, str(SCRIPTS / f"with_{tool}.py")], trials, epochs, Path(folder))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pcsweep", type=os.path.abspath)
    parser.add_argument("--trials", type=int, nargs="+", default=[40, 400])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tools", nargs="+", default=["pcsweep", "optuna", "ray"])
    args = parser.parse_args()
    epochs = calibrate()
    print(f"{CORES} cores, {epochs} epochs a trial")
    for trials in args.trials:
        seconds: dict[str, list[float]] = {tool: [] for tool in args.tools}
        for _ in range(args.repeats):
            for tool in args.tools:
                seconds[tool].append(time_tool(tool, args.pcsweep, trials, epochs))
        for tool, times in seconds.items():
            print(f"{trials} trials, {tool}: {statistics.median(times):.1f} s ({min(times):.1f} to {max(times):.1f})")


if __name__ == "__main__":
    main()
