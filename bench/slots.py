"""Measures how busy a search keeps 16 real slots, with trials of lognormal length.

Usage: python3 bench/slots.py PCSWEEP [--repeats 20] [--configurations 160]

The trials sleep, and note their own start and end. A slot counts as busy only between those two, from the first
trial's start to the last one's. The cluster has a control worker, some that share the slots, and S3 at 30 ms a request.
It needs minio and temporal on PATH, pyarrow, and the right to mount.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bucket import new_bucket
from fleet import Setup, Temporal, Worker, clean_environment

SCRIPTS = Path(__file__).resolve().parent / "slots"
SLOTS = 16
SEARCHES = {
    "auto": {"algorithm": "auto"},
    "tpe-async": {"algorithm": "tpe", "mode": "async"},
    "tpe-rounds": {"algorithm": "tpe"},
}


def busy_share(log: Path) -> float:
    spans = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
    first = min(began for began, _ in spans)
    last = max(began for began, _ in spans)
    return sum(min(ended, last) - began for began, ended in spans) / (SLOTS * (last - first))


def run(command: list[str], variables: dict[str, str], search: dict[str, object]) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sweep = {
            "study": "command",
            "root": str(SCRIPTS),
            "command": ["sh", "uneven.sh", "{x}", "{y}", str(folder / "log")],
            "metric": "loss",
            "goal": "min",
            "seeds": 1,
            "search": search,
            "params": {name: {"min": 0.0, "max": 1.0} for name in "xy"},
        }
        (folder / "sweep.json").write_text(json.dumps(sweep))
        subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
        return busy_share(folder / "log")


@contextmanager
def cluster(program: str, workers: int) -> Iterator[dict[str, str]]:
    """Yields the variables that submit to it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bucket = stack.enter_context(new_bucket())
        temporal = Temporal(folder)
        stack.callback(temporal.kill)
        training = ("--pool", "cpu", "--slots", str(SLOTS // workers), "--allow-commands")
        for i, flags in enumerate([*[training] * workers, ("--pool", "control")]):
            worker = Worker(folder / str(i), temporal, bucket, Setup(program, flags, {}))
            stack.callback(worker.close)
        yield worker.variables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pcsweep", type=os.path.abspath)
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--configurations", type=int, default=160)
    parser.add_argument("--workers", type=int, choices=[1, 2, 4, 8, 16], default=2)
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    parser.add_argument("--places", nargs="+", choices=["local", "cluster"], default=["local", "cluster"])
    args = parser.parse_args()
    for place in args.places:
        with ExitStack() as stack:
            command = [args.pcsweep, "run", "sweep.json"]
            if place == "local":
                command += ["--slots", str(SLOTS)]
                variables = clean_environment()
            else:
                variables = stack.enter_context(cluster(args.pcsweep, args.workers))
            for name in args.searches:
                search = {**SEARCHES[name], "configurations": args.configurations}
                shares = [run(command, variables, {**search, "seed": seed}) for seed in range(args.repeats)]
                spread = f"{min(shares):.1%} to {max(shares):.1%}"
                print(f"{place}, {name}: {statistics.median(shares):.1%} ({spread})", flush=True)


if __name__ == "__main__":
    main()
