"""Runs examples/search.yaml with halving and without, and compares the winners and the epochs spent.

Usage: python bench/halving.py [SEARCH_SEED ...]   (pcsweep on PATH; PCSWEEP_DATA_DIR set)
"""

import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from measure import measure

EXAMPLE = Path(__file__).resolve().parent.parent / "examples/search.yaml"


def run(sweep: str) -> tuple[Any, int]:
    """Returns the winner's row of the summary, and the epochs of all trials."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "s.yaml").write_text(sweep)
        measure(["pcsweep", "run", "s.yaml"], folder)
        summary, epochs = (
            json.loads(measure(["pcsweep", "results", "s", "--table", table, "--format", "json"], folder).output)
            for table in ["summary", "epochs"]
        )
    return min(summary, key=lambda row: row["rank"]), len(epochs)


def main() -> None:
    for seed in map(int, sys.argv[1:] or ["0"]):
        sweep = EXAMPLE.read_text().replace("search:\n", f"search:\n  seed: {seed}\n")
        (halved, spent), (full, all_epochs) = run(sweep), run(re.sub(r"  stopping:.*\n", "", sweep))
        print(
            f"search seed {seed}: {spent} of {all_epochs} epochs ({spent / all_epochs:.0%}; at most a third required)"
        )
        for metric in ["validation_accuracy", "test_accuracy"]:
            ours, best = halved[metric + "_mean"], full[metric + "_mean"]
            print(f"  {metric}: {ours:.4f} with halving, {best:.4f} without: {100 * (ours - best):+.2f} points")


if __name__ == "__main__":
    main()
