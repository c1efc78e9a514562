"""Prints the figures of docs/findings.md on explanations. It repeats examples/explain-heart.yaml on five splits."""

import pandas as pd
from tables import interval, run, show, table

SPLITS = 5


def fidelity() -> None:
    quality = table("explain", "explanation_quality").query("explainer == 'shap' and `class` == 0")
    by_seed = 100 * quality.pivot_table(index="seed", columns="method", values="fidelity")
    show("Fidelity", 100 * quality.pivot_table(index="method", columns="dataset", values="fidelity"))
    show("Its mean over k, by seed", by_seed.agg(["mean", "min", "max"]))
    print("pcsinit − raw-mlp:", interval(by_seed["pcsinit"] - by_seed["raw-mlp"]))


def heart(split: int) -> pd.DataFrame:
    name = f"explain-heart-{split}"
    params = {"method": ["pcsinit", "raw-mlp"], "freeze": [30, 200]}
    run(
        {
            "name": name,
            "datasets": ["heart"],
            "split": {"seed": split},
            "baseline": "raw-mlp",
            "params": params,
            "explain": True,
        }
    )
    quality = table(name, "explanation_quality").merge(table(name)[["trial_id", "freeze"]])
    return quality.assign(split=split, model=quality.method.where(quality.freeze != 200, "frozen pcsinit"))


def main() -> None:
    fidelity()
    quality = pd.concat(heart(split) for split in range(SPLITS))
    by_class = quality.groupby(["model", "class"])
    show("AOPC", by_class.aopc.agg(mean="mean", least="min", most="max", negative=lambda x: (x < 0).sum(), of="count"))
    show("AOPC by split", quality.pivot_table(index=["model", "class"], columns="split", values="aopc"))
    show("Stability by split", quality.pivot_table(index="model", columns="split", values="stability"))
    frozen = quality.query("model == 'frozen pcsinit' and `class` == 0")
    show("Overlap with raw-mlp in class 0", frozen.overlap.agg(["mean", "min", "max"]).to_frame())
    print("Five or more in", (frozen.overlap >= 5).sum(), "of", len(frozen))


if __name__ == "__main__":
    main()
