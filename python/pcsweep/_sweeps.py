"""Runs sweeps, and reads their results."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._binary import SweepError, call

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Run:
    """One run of a sweep. Its status is "failed" if any trial has failed."""

    name: str
    run: str
    status: str
    # The counts total, computed, reused, diverged and failed.
    trials: dict[str, int]
    # Where the HTML report is.
    report: str | None


@dataclass(frozen=True)
class Best:
    """The configuration that ranks first on a data set."""

    dataset: str
    params: dict[str, Any]
    metric: str
    score: float
    # The 95% interval's two ends, or None with one seed.
    interval: list[float] | None
    trials: list[str]
    command: str
    # The winner's score on test rows and on fresh seeds, where there is one, as `pcsweep best --json` has them.
    test: dict[str, Any] | None = None
    fresh_seeds: dict[str, Any] | None = None
    # The Pareto front of several metrics, and the winner's schedule under pbt.
    front: list[dict[str, Any]] | None = None
    schedule: list[dict[str, Any]] | None = None


def run(
    sweep: str | os.PathLike[str] | Mapping[str, Any],
    *,
    name: str | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Run:
    """Runs a sweep file, or a dict with its keys, and shows the progress.

    In a dict, `function` may be the function itself, and paths are relative to the current folder.
    Raises SweepError unless at least some trials have a result.
    """
    if "PCSWEEP_TRIAL" in os.environ:
        raise SweepError('a trial is starting a sweep; put the call of run under `if __name__ == "__main__":`')
    arguments = ["run", "--json"]
    if name is not None:
        arguments.append(f"--name={name}")
    for key, value in (overrides or {}).items():
        arguments.append(f"--set={key}={to_json(value)}")
    if isinstance(sweep, Mapping):
        finished = call([*arguments, "-"], to_json(with_defaults(sweep)))
    else:
        finished = call([*arguments, "--", os.fspath(sweep)])
    if not finished.output:
        raise finished.error()
    state = json.loads(finished.output)
    counts = state["trials"]
    only_some_failed = not state.get("error") and 0 < counts["failed"] < counts["total"]
    if finished.status != 0 and not only_some_failed:
        raise SweepError(state["error"]) if state.get("error") else finished.error()
    return Run(**{field.name: state[field.name] for field in fields(Run)})


def with_defaults(sweep: Mapping[str, Any]) -> dict[str, Any]:
    keys = {"name": "sweep", **sweep}
    if "function" in keys or "command" in keys:
        keys.setdefault("study", "command")
    if callable(keys.get("function")):
        keys["function"] = name_of(keys["function"])
    return keys


def name_of(function: Any) -> str:
    module = function.__module__
    name = getattr(function, "__qualname__", "<the function>")
    if module == "__main__":
        module = Path(getattr(sys.modules[module], "__file__", "")).stem
    if not module or "<" in module + name:
        raise SweepError(
            f"each trial imports {name} in a process of its own, so define it at the top level of a "
            ".py file; in a notebook, begin its cell with %%writefile train.py"
        )
    return f"{module}:{name}"


def to_json(value: object) -> str:
    def plain(item: Any) -> object:
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        return item.tolist() if hasattr(item, "tolist") else list(item)

    return json.dumps(value, default=plain, ensure_ascii=False, indent=1)


def read(command: str, sweep: str | Run, *flags: str) -> bytes:
    which = [f"--run={sweep.run}", "--", sweep.name] if isinstance(sweep, Run) else ["--", sweep]
    finished = call([command, *flags, *which])
    if finished.status != 0:
        raise finished.error()
    return finished.output


def results(name: str | Run, table: str = "summary") -> pandas.DataFrame:
    """Returns a table of a run, or of a sweep's latest: summary, trials, epochs or another."""
    import pandas  # a trial imports this package too, and needs none of this

    return pandas.read_parquet(io.BytesIO(read("results", name, f"--table={table}", "--format=parquet")))


def best(name: str | Run, dataset: str | None = None) -> Best:
    """Returns the winner on a data set, by default the first."""
    first = json.loads(read("best", name, "--json"))
    for winner in [first, *first.get("others", [])]:
        if dataset in (None, winner["dataset"]):
            winner["score"] = float(winner["score"])  # JSON drops the point of a whole number
            return Best(**{field.name: winner.get(field.name) for field in fields(Best)})
    raise SweepError(f"the sweep has no winner on a data set named {dataset!r}")
