"""Compares the test accuracy and the time of `precision: bf16` with those of float32, on the same seeds.

Usage: python bench/precision.py [DATA ...]   (pcsweep on PATH, PCSWEEP_DATA_DIR set)
"""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean, stdev

from measure import measure

TABLES = ["heart", "ionosphere", "htad", "parkinson", "micromass"]


def compare(name: str) -> None:
    params: dict[str, object] = {"method": "pcsinit", "precision": ["float32", "bf16"]}
    seeds = 10
    if name not in TABLES:
        params |= {"epochs": 3, "freeze": 1}
        seeds = 5
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.yaml").write_text(json.dumps({"datasets": [name], "seeds": seeds, "params": params}))
        measure(["pcsweep", "run", "s.yaml"], Path(folder))
        output = measure(["pcsweep", "results", "s", "--table", "trials", "--format", "json"], Path(folder)).output
    trials = json.loads(output)

    def column(column: str, precision: str) -> list[float]:
        return [trial[column] for trial in trials if trial["precision"] == precision]

    single = column("test_accuracy", "float32")
    half = column("test_accuracy", "bf16")
    cost = mean(column("train_seconds", "bf16")) / mean(column("train_seconds", "float32"))
    print(
        f"{name:<12}float32 {mean(single):.4f} ± {stdev(single):.4f}, bf16 {mean(half):.4f} ± {stdev(half):.4f}", end=""
    )
    print(f"; bf16 takes {cost:.2f} times as long", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", default=[*TABLES, "mnist"])
    for name in parser.parse_args().data:
        compare(name)


if __name__ == "__main__":
    main()
