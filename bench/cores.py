"""Times one wide trial on one slot and on two, where it may use the idle core.

Usage: python bench/cores.py [DATA ...] [--rounds N]   (pcsweep on PATH, PCSWEEP_DATA_DIR set, an idle machine)

Each run has an empty store, so the whole command also reads the data and computes its PCA.
"""

import argparse
import json
import tempfile
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

from measure import measure

PARAMS = {"method": "pcsinit", "epochs": 10, "freeze": 2}


@dataclass
class Timed:
    command: float
    trial: float
    reported: float  # train_seconds, which is summed over the cores
    loss: float


def run(name: str, slots: int) -> Timed:
    sweep = {"datasets": [name], "seeds": 1, "params": PARAMS}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "s.yaml").write_text(json.dumps(sweep))
        whole = measure(["pcsweep", "run", "s.yaml", "--slots", str(slots)], Path(folder))
        output = measure(["pcsweep", "results", "s", "--table", "trials", "--format", "json"], Path(folder)).output
    (trial,) = json.loads(output)
    took = datetime.fromisoformat(trial["finished_at"]) - datetime.fromisoformat(trial["started_at"])
    return Timed(whole.seconds, took.total_seconds(), trial["train_seconds"], trial["test_loss"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", default=["mnist"])
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    for name in args.data:
        pairs = [(run(name, 1), run(name, 2)) for _ in range(args.rounds)]
        losses = {timed.loss for pair in pairs for timed in pair}
        print(f"{name}: the test losses are {'the same' if len(losses) == 1 else 'DIFFERENT'}")
        for what in ["command", "trial", "reported"]:
            one = median(getattr(pair[0], what) for pair in pairs)
            two = median(getattr(pair[1], what) for pair in pairs)
            gains = sorted(getattr(a, what) / getattr(b, what) for a, b in pairs)
            print(f"  {what:<10}{one:6.2f} s on one slot, {two:6.2f} s on two", end="")
            print(f": {one / two:.2f} times as fast ({gains[0]:.2f} to {gains[-1]:.2f})", flush=True)


if __name__ == "__main__":
    main()
