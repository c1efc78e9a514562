"""Prints the figures of docs/findings.md from examples/double-descent.yaml."""

import pandas as pd
from tables import interval, show, table

# An interval needs the size of the pool that the 300 training rows are drawn from.
POOL_ROWS = 970


def shape(trials: pd.DataFrame) -> dict[str, object]:
    """Describes one network's test error along the widths, with the changes that make a double descent."""
    errors = trials.pivot_table(index="seed", columns="width", values="test_error")
    fitted = trials.groupby("width").train_error.mean() < 1
    means = errors.mean()
    # The peak is the width that lies furthest above the best narrower one.
    peak = (means - means.cummin()).idxmax()
    dip = means.loc[:peak].idxmin()
    widest = means.index[-1]
    ratio = trials.test_rows.mean() / POOL_ROWS
    return {
        "fits from": fitted.idxmax() if fitted.any() else None,
        "dip": dip,
        "peak": peak,
        "rise": interval(errors[peak] - errors[dip], ratio),
        "fall": interval(errors[widest] - errors[peak], ratio),
    }


def main() -> None:
    trials = table("double-descent")
    trials["network"] = trials.method.where(trials.method == "raw-mlp", "pca-nn " + trials.components.astype(str))
    trials["test_error"] = 100 * (1 - trials.test_accuracy)
    trials["train_error"] = 100 * (1 - trials.train_accuracy)
    for column in ["test_error", "train_error", "test_loss"]:
        show(column, trials.pivot_table(index="network", columns="width", values=column, sort=False))
    show("shape", pd.DataFrame({name: shape(own) for name, own in trials.groupby("network", sort=False)}).T)


if __name__ == "__main__":
    main()
