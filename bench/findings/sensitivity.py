"""Prints the figures of docs/findings.md from examples/sensitivity.yaml."""

import pandas as pd
from tables import gain, show, table


def effects(title: str, trials: pd.DataFrame, parameter: str, default: float) -> None:
    others = [value for value in sorted(trials[parameter].unique()) if value != default]
    gains = {
        data: {value: gain(own, parameter, value, default) for value in others}
        for data, own in trials.groupby("dataset", sort=False)
    }
    show(f"{parameter} against {default}, {title}", pd.DataFrame(gains).T)


def main() -> None:
    trials = table("sensitivity").fillna({"subset": 1})
    trials["seconds"] = trials.pca_seconds + trials.train_seconds
    for parameter, default in [("variance", 0.95), ("freeze", 30), ("subset", 1)]:
        effects("over the other two", trials, parameter, default)
    for variance, own in trials.groupby("variance"):
        effects(f"at variance {variance}", own, "freeze", 30)
    for freeze in [30, 200]:
        effects(
            f"at variance 0.95 and freeze {freeze}",
            trials.query(f"variance == 0.95 and freeze == {freeze}"),
            "subset",
            1,
        )
    for value, parameter in [("r", "variance"), ("seconds", "variance"), ("seconds", "freeze"), ("seconds", "subset")]:
        show(value, trials.pivot_table(index="dataset", columns=parameter, values=value, sort=False))
    usual = trials.query("variance == 0.95")
    show(
        "subset_rows at variance 0.95",
        usual.pivot_table(index="dataset", columns="subset", values="subset_rows", sort=False),
    )


if __name__ == "__main__":
    main()
