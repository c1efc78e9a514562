"""Triggers a schedule many times on S3. It shows what each tick stores, and whether commands slow down.

Usage: python bench/ticks.py [TICKS]   (Linux; pcsweep, temporal and minio on PATH, PCSWEEP_DATA_DIR set)
"""

import argparse
import json
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from million import Cluster

SWEEP = "datasets: [heart]\nseeds: 10\n"
COMMANDS = [("status", "s"), ("results", "s"), ("list",), ("list", "s"), ("schedule", "list")]


def tick(cluster: Cluster, last_run: str) -> str:
    """Returns the new run's id, once it has ended."""
    while True:
        cluster.ask("schedule", "trigger", "s")  # it is skipped if the last tick is still closing
        for _ in range(10):
            state = json.loads(cluster.ask("status", "s", "--json")[1])
            if state["run"] != last_run:
                cluster.await_end(every=0.1)
                return str(state["run"])
            time.sleep(0.1)


def stored_bytes(cluster: Cluster) -> int:
    return int(json.loads(cluster.ask("store", "--json")[1])["total"]["bytes"])


def show_commands(cluster: Cluster, when: str) -> None:
    times = [f"{' '.join(words)} {median(cluster.ask(*words)[0] for _ in range(3)):.2f} s" for words in COMMANDS]
    print(f"{when}: {', '.join(times)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ticks", nargs="?", type=int, default=100)
    ticks = parser.parse_args().ticks
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        cluster = Cluster(Path(name), stack)
        (cluster.folder / "s.yaml").write_text(SWEEP)
        run = json.loads(cluster.ask("run", "s.yaml", "--json")[1])["run"]
        cluster.ask("schedule", "create", "s.yaml", "--cron", "0 0 1 1 *")
        first = stored_bytes(cluster)
        show_commands(cluster, "before")
        for _ in range(ticks):
            run = tick(cluster, run)
        show_commands(cluster, f"after {ticks} ticks")
        each = (stored_bytes(cluster) - first) / ticks
        print(f"the first run stored {first / 1000:.0f} kB, and each tick {each / 1000:.0f} kB")


if __name__ == "__main__":
    main()
