"""Measures the time to a target on 16 slots: pcsweep's asha and Ray Tune's, in turn.

Usage: python3 bench/target.py PCSWEEP [--repeats 20]

The clock stops when a trial ends at or below the target. It starts with the command, and again with the first trial.
This Python must have optuna, and ray with its Tune dependencies.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from isolation import ISOLATED

SCRIPTS = Path(__file__).resolve().parent / "slots"
sys.path.append(str(SCRIPTS))
import curve  # noqa: E402

SLOTS = 16
TOOLS = ["pcsweep-auto", "pcsweep-random", "ray-optuna", "ray-random"]


def command_of(tool: str, program: str, seed: int, folder: Path) -> list[str]:
    name, sampler = tool.split("-")
    if name == "ray":
        return [*ISOLATED, sys.executable, str(SCRIPTS / "with_ray.py"), sampler, str(seed), str(SLOTS)]
    stopping = {"algorithm": "asha", "min_epochs": 3, "factor": 3}
    sweep = {
        "study": "command",
        "root": str(SCRIPTS),
        "function": "curve:train",
        "python": sys.executable,
        "metric": "loss",
        "search": {"algorithm": sampler, "seed": seed, "target": curve.TARGET, "stopping": stopping},
        "params": {name: {"min": 0.0, "max": 1.0} for name in curve.NAMES},
    }
    (folder / "sweep.json").write_text(json.dumps(sweep))
    return [program, "run", "sweep.json", "--slots", str(SLOTS)]


def measure(tool: str, program: str, seed: int) -> tuple[float, float, float]:
    """Returns the seconds from the command and from the first trial, and the trials started meanwhile."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = command_of(tool, program, seed, folder)
        began = time.time()
        variables = os.environ | {"EVENTS": str(folder / "events"), "OMP_NUM_THREADS": "1"}
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
        events = [line.split() for line in (folder / "events").read_text().splitlines()]
    reached = min(float(at) for event, at in events if event == "target")
    starts = [float(at) for event, at in events if event == "start" and float(at) < reached]
    return reached - began, reached - min(starts), len(starts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pcsweep", type=os.path.abspath)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    args = parser.parse_args()
    measured: dict[str, list[tuple[float, float, float]]] = {tool: [] for tool in args.tools}
    for seed in range(args.repeats):
        for tool in args.tools:
            measured[tool].append(measure(tool, args.pcsweep, seed))
            print(seed, tool, measured[tool][-1], file=sys.stderr, flush=True)
    print("| Tool | Seconds from the command | From the first trial | Trials |\n|---|---|---|---|")
    for tool, runs in measured.items():
        cells = [f"{statistics.median(x):.1f} ({min(x):.1f} to {max(x):.1f})" for x in zip(*runs, strict=True)]
        print("|", " | ".join([tool, *cells]), "|")


if __name__ == "__main__":
    main()
