"""Does PCA of a small subset miss rare features? Runs a table where only those matter, and Micromass."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.ipc
from tables import gain, run, show, table

ROWS, COMMON, RARE, RATE = 2000, 20, 40, 0.01


def write_rare(path: Path) -> None:
    """The label says whether any rare indicator is on. The common features are noise."""
    rng = np.random.default_rng(0)
    rare = (rng.random((ROWS, RARE)) < RATE).astype(int)
    columns = (
        pd.DataFrame(rng.normal(size=(ROWS, COMMON))).add_prefix("common").join(pd.DataFrame(rare).add_prefix("rare"))
    )
    columns.assign(label=rare.any(axis=1).astype(int)).to_csv(path, index=False)


def unseen(trial: str) -> float:
    """Counts the features that vary in training, and yet have no weight in the first layer."""
    command = ["pcsweep", "export", trial, "--format", "arrow", "-o", "-"]
    stored = subprocess.run(command, capture_output=True, check=True).stdout
    model = pyarrow.ipc.open_stream(stored).read_next_batch().to_pylist()[0]
    weights = np.reshape(model["layer0.weights"], (-1, model["layer0.inputs"]))
    return float(np.sum((np.abs(weights).max(axis=0) < 1e-6) & (np.array(model["deviation"]) > 0)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_rare(path := Path(folder, "rare.csv"))
        params = {
            "method": ["pcsinit", "pcsinit-sub"],
            "subset": [0.05, 0.2, 0.5],
            "freeze": [30, 200],
            "rank_from": ["full", "subset"],
        }
        run({"name": "rare", "datasets": [str(path), "micromass"], "params": params})
    trials = table("rare").fillna({"subset": 1})
    trials["unseen"] = trials.trial_id.map(unseen)
    rows = {}
    for (data, rank_from, subset), own in trials.groupby(["dataset", "rank_from", "subset"]):
        both = pd.concat([own, trials[(trials.dataset == data) & (trials.subset == 1)]])
        rows[data, rank_from, subset] = {
            "rows": own.subset_rows.mean(),
            "r": own.r.mean(),
            "unseen": own[own.freeze == 200].unseen.mean(),
        } | {f"freeze {freeze}": gain(part, "subset", subset, 1) for freeze, part in both.groupby("freeze")}
    show("Against PCA of all rows", pd.DataFrame(rows).T)
    show(
        "PCA of all rows",
        trials.query("subset == 1").groupby(["dataset", "freeze"])[["r", "unseen", "test_accuracy"]].mean(),
    )


if __name__ == "__main__":
    main()
