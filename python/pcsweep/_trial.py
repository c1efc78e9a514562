"""For use inside a trial. Outside one these do nothing, so a script still runs on its own."""

from __future__ import annotations

import json
import os
from typing import Any


def params() -> dict[str, Any]:
    """Returns the trial's parameters, with its `seed`, and `data` if the sweep has data sets."""
    path = os.environ.get("PCSWEEP_PARAMS")
    if path is None:
        return {}
    with open(path, encoding="utf-8") as file:
        trial = json.load(file)
    given = {name: trial[name] for name in ("seed", "data") if trial[name] is not None}
    return {**given, **trial["params"]}


def report(**metrics: object) -> None:
    """Adds a row to the trial's curves. `epoch` numbers it."""
    path = os.environ.get("PCSWEEP_METRICS")
    if path is None:
        return
    with open(path, "a", encoding="utf-8") as file:
        print(json.dumps(metrics, default=plain), file=file)


def plain(value: Any) -> object:
    """Converts NumPy's and PyTorch's numbers and arrays."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
