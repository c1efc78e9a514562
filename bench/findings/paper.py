"""Prints the figures of docs/findings.md on accuracy, drift and time, from the sweeps that it names."""

import numpy as np
import pandas as pd
from tables import gain, show, table

RIVALS = ["pca-nn", "raw-mlp", "zca-mlp"]


def accuracy(trials: pd.DataFrame) -> None:
    by_data = trials.groupby("dataset", sort=False)
    means = 100 * trials.pivot_table(index="dataset", columns="method", values="test_accuracy", sort=False)
    means["majority"], means["r"] = 100 * by_data.test_majority_rate.mean(), by_data.r.mean()
    show("Test accuracy", means.map("{:.1f}".format))
    pairs = [("pcsinit", rival) for rival in RIVALS] + [("pca-nn", "zca-mlp")]
    gains = {data: {f"{a} − {b}": gain(own, "method", a, b) for a, b in pairs} for data, own in by_data}
    show("Paired differences", pd.DataFrame(gains).T)


def initialisers(trials: pd.DataFrame) -> None:
    gains = {
        data: {f"{init} − he": gain(own, "init", init, "he") for init in ["xavier", "orthogonal"]}
        | {
            f"pcsinit − raw-mlp, {init}": gain(part, "method", "pcsinit", "raw-mlp")
            for init, part in own.groupby("init")
        }
        for data, own in trials[trials.method != "zca-mlp"].groupby("dataset", sort=False)
    }
    show("Initialisers, without zca-mlp", pd.DataFrame(gains).T)


def spread(trials: pd.DataFrame) -> None:
    """Compares deviations over seeds in each data set and initialiser, and resamples the seeds for an interval."""
    scores = trials.pivot_table(index="seed", columns=["method", "dataset", "init"], values="test_accuracy")

    def log_ratios(rows: pd.DataFrame) -> pd.Series:
        return np.log(rows["pcsinit"].std() / rows["raw-mlp"].std())

    rng = np.random.default_rng(0)
    resampled = [log_ratios(scores.sample(frac=1, replace=True, random_state=rng)).mean() for _ in range(2000)]
    low, high = np.exp(np.quantile(resampled, [0.025, 0.975]))
    ratios = log_ratios(scores)
    print(f"\npcsinit is steadier than raw-mlp in {(ratios < 0).sum()} of {len(ratios)} cases;", end=" ")
    print(f"ratio of deviations {np.exp(ratios.mean()):.2f} [{low:.2f}, {high:.2f}]")


def times(running: pd.DataFrame) -> None:
    def ms(method: str, column: str) -> pd.Series:
        return 1000 * running[running.method == method].groupby("dataset", sort=False)[column].mean()

    columns = {
        "PCA": ms("pcsinit", "pca_seconds"),
        "subset's PCA": ms("pcsinit-sub", "pca_seconds"),
        "pca-nn epoch": ms("pca-nn", "frozen_epoch_seconds"),
        "unfrozen epoch": ms("pcsinit", "unfrozen_epoch_seconds"),
        "pcsinit trial": ms("pcsinit", "total_seconds"),
    }
    show("Milliseconds", pd.DataFrame(columns).map("{:.4g}".format))


def main() -> None:
    tabular = table("paper")
    accuracy(pd.concat([tabular, table("paper-images")]))
    initialisers(tabular)
    spread(tabular)
    times(pd.concat([table("paper", "running_time"), table("paper-images", "running_time")]))
    drift = table("drift").groupby(["dataset", "learning_rate"], sort=False)
    show("Drift", drift.principal_angle_deg.agg(["mean", "min", "max"]).join(100 * drift.test_accuracy.mean()))


if __name__ == "__main__":
    main()
