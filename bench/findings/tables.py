"""Reads pcsweep's tables, and compares configurations seed by seed."""

import io
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats


def table(sweep: str, name: str = "trials") -> pd.DataFrame:
    command = ["pcsweep", "results", sweep, "--table", name, "--format", "arrow"]
    return pd.read_feather(io.BytesIO(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))


def run(sweep: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sweep.json")
        file.write_text(json.dumps(sweep))
        subprocess.run(["pcsweep", "run", file], stdout=subprocess.DEVNULL, check=True)


def interval(values: pd.Series, rows_ratio: float = 0) -> str:
    """Gives the mean and its 95% interval, which is Nadeau and Bengio's if test rows / training rows is given."""
    half = stats.t.ppf(0.975, len(values) - 1) * np.sqrt(values.var() * (1 / len(values) + rows_ratio))
    text = f"{values.mean():+.1f} ± {half:.1f}"
    return f"**{text}**" if abs(values.mean()) > half else text


def gain(trials: pd.DataFrame, column: str, value: object, over: object) -> str:
    """Compares two values of a column in points of accuracy, averaging whatever else varies within each seed."""
    by_seed = 100 * trials.pivot_table(index="seed", columns=column, values="test_accuracy")
    return interval((by_seed[value] - by_seed[over]).dropna(), (trials.test_rows / trials.train_rows).mean())


def show(title: str, rows: pd.DataFrame) -> None:
    print(f"\n{title}\n{rows.to_string(float_format='{:.3g}'.format)}")
