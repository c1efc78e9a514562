"""Calls a trial's function with its parameters, and reports what that returns or yields.

Usage: call.py MODULE:FUNCTION METRIC
"""

from __future__ import annotations

import functools
import importlib
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any


def find(name: str) -> Callable[..., object]:
    module, _, path = name.partition(":")
    loaded: Any = importlib.import_module(module)
    try:
        function: Callable[..., object] = functools.reduce(getattr, path.split("."), loaded)
    except AttributeError:
        sys.exit(f"the module {module} has no function {path}")
    return function


def arguments_for(function: Callable[..., object]) -> dict[str, object]:
    with open(os.environ["PCSWEEP_PARAMS"], encoding="utf-8") as file:
        trial = json.load(file)
    arguments: dict[str, object] = trial["params"]
    taken = inspect.signature(function).parameters
    for name in ("seed", "data"):
        if name in taken and trial[name] is not None:
            arguments.setdefault(name, trial[name])
    return arguments


def plain(value: Any) -> object:
    """Converts NumPy's and PyTorch's numbers and arrays."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def report(outcome: object, metric: str, **defaults: object) -> None:
    metrics = outcome if isinstance(outcome, Mapping) else {metric: outcome}
    with open(os.environ["PCSWEEP_METRICS"], "a", encoding="utf-8") as file:
        print(json.dumps({**defaults, **metrics}, default=plain), file=file)


def main(name: str, metric: str) -> None:
    sys.path[0] = os.getcwd()
    del sys.argv[1:]
    function = find(name)
    outcome = function(**arguments_for(function))
    if isinstance(outcome, Iterator):
        for epoch, metrics in enumerate(outcome, 1):
            report(metrics, metric, epoch=epoch)
    elif outcome is not None:
        report(outcome, metric)


if __name__ == "__main__":
    main(*sys.argv[1:])
