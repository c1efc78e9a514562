"""Times a sweep over five freeze lengths and pca-nn, in this build and in one that trains each trial alone.

Usage: python bench/sharing.py NEW OLD [--rounds N]   (two pcsweep programs; PCSWEEP_DATA_DIR set)

Both run the whole command in turn, in an empty store. The new one also runs without AVX-512, to show sharing by itself.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import median

from measure import Measured, measure

SWEEP = {
    "datasets": ["parkinson"],
    "seeds": 10,
    "params": {"method": ["pcsinit", "pca-nn"], "freeze": [20, 50, 100, 150, 200]},
}


def run(program: Path, settings: dict[str, str]) -> Measured:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.yaml").write_text(json.dumps(SWEEP))
        return measure([str(program.resolve()), "run", "s.yaml", "--json"], Path(folder), os.environ | settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("new", type=Path)
    parser.add_argument("old", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    builds: dict[str, tuple[Path, dict[str, str]]] = {
        "each trial alone": (args.old, {}),
        "shared, on AVX2": (args.new, {"GODEBUG": "cpu.avx512f=off"}),
        "shared": (args.new, {}),
    }
    runs: dict[str, list[Measured]] = {name: [] for name in builds}
    for _ in range(args.rounds):
        for name, (program, settings) in builds.items():
            runs[name].append(run(program, settings))

    alone = median(r.seconds for r in runs["each trial alone"])
    for name, own in runs.items():
        seconds = [r.seconds for r in own]
        saved = json.loads(own[0].output).get("shared_epochs", 0)
        spread = f"{median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f})"
        print(f"{name:<18}{spread}, {alone / median(seconds):.2f} times as fast, {saved} epochs saved")


if __name__ == "__main__":
    main()
