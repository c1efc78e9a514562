"""Prints the figures of docs/findings.md from examples/robustness.yaml, run with each of two baselines."""

import pandas as pd
from tables import show, table

PROBLEMS = {"train_rows": 50, "label_noise": 0.3, "imbalance": 10, "shift": 0.5}
STARTS = ["pcsinit", "kpcsinit", "spcsinit", "aeinit"]


def with_problem(rows: pd.DataFrame) -> pd.DataFrame:
    rows["problem"] = "as it is"
    for parameter, value in PROBLEMS.items():
        rows.loc[rows[parameter] == value, "problem"] = f"{parameter} {value}"
    return rows


def main() -> None:
    tuned = with_problem(table("robustness", "tuned"))
    tuned["score"] = 100 * tuned.test_balanced_accuracy_mean
    show("by data set", tuned.pivot_table(index=["problem", "dataset"], columns="method", values="score"))
    show("mean over data sets", tuned.pivot_table(index="problem", columns="method", values="score"))

    ranking = with_problem(table("robustness", "ranking"))
    index = ["problem", "friedman_p", "critical_difference"]
    show("mean ranks", ranking.pivot_table(index=index, columns="method", values="mean_rank"))

    for sweep in ["robustness", "robustness-linear"]:
        starts = with_problem(table(sweep, "tuned")).query("method in @STARTS").copy()
        starts["points"] = 100 * starts.difference
        starts["half_width"] = 50 * (starts.corrected_ci_high - starts.corrected_ci_low)
        print(f"\n{sweep}: {len(starts)} comparisons, whose median half-width is {starts.half_width.median():.1f}")
        columns = ["dataset", "problem", "method", "points", "half_width", "corrected_p_holm"]
        show("those whose interval excludes 0", starts.query("corrected_p < 0.05")[columns])


if __name__ == "__main__":
    main()
