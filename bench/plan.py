"""Sets the time that `plan` foresees beside the processor time that trials then take.

Usage: python bench/plan.py   (pcsweep on PATH, PCSWEEP_DATA_DIR set)
"""

import json
import tempfile
from pathlib import Path
from typing import Any

from measure import measure

CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "Heart": ("heart", {}),
    "HTAD": ("htad", {}),
    "Parkinson": ("parkinson", {}),
    "Micromass": ("micromass", {}),
    "MNIST": ("mnist", {"epochs": 4, "freeze": 1}),
    "Noisy MNIST": ("mnist", {"epochs": 2, "freeze": 1, "noise": 0.5}),
    "CIFAR-10 part": ("cifar10-part", {"epochs": 60}),
}


def compare(folder: Path, dataset: str, params: dict[str, Any]) -> str:
    sweep = {"datasets": [dataset], "seeds": 1, "params": {"method": "pcsinit", **params}}
    (folder / "s.yaml").write_text(json.dumps(sweep))
    plan = measure(["pcsweep", "plan", "s.yaml", "--json"], folder)
    foreseen = json.loads(plan.output)["cpu_seconds"]
    measure(["pcsweep", "run", "s.yaml", "--slots", "1"], folder)
    (trial,) = json.loads(measure(["pcsweep", "results", "s", "--table", "trials", "--format", "json"], folder).output)
    taken = trial["pca_seconds"] + trial["train_seconds"] + trial["eval_seconds"]
    return f"{foreseen:.3g} s foreseen, {taken:.3g} s taken: {foreseen / taken:.2f}; plan took {plan.seconds:.1f} s"


def main() -> None:
    for name, (dataset, params) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:<15}{compare(Path(folder), dataset, params)}", flush=True)


if __name__ == "__main__":
    main()
