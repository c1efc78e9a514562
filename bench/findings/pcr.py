"""Prints the figures of docs/findings.md from the three pcr examples."""

import pandas as pd
from tables import interval, show, table


def main() -> None:
    for sweep, settings in [("pcr-isotropic", []), ("pcr-latent", ["alpha"])]:
        trials = table(sweep).fillna({"components": 0})
        risk = trials.pivot_table(index=[*settings, "method", "components"], columns="gamma", values="risk")
        show(f"Risk by gamma in {sweep}", risk.rename(columns="{:.2g}".format))
        means = trials.query("method == 'pcr'").groupby("config_id")[["risk", "risk_theory"]].mean()
        print(f"Risk is at most {(means.risk / means.risk_theory - 1).abs().max():.1%} from its limit")
    trials = table("pcr-pretraining")
    show("Risk by pre-training, over gamma", trials.pivot_table(index="alpha", columns="pretrain", values="risk"))
    for alpha, own in trials.groupby("alpha"):
        by_seed: pd.DataFrame = own.pivot_table(index="seed", columns="pretrain", values="risk")
        print(
            f"alpha {alpha}, pretrain 10 against 1, in % of the risk:", interval(100 * (by_seed[10] / by_seed[1] - 1))
        )


if __name__ == "__main__":
    main()
