"""Measures how soon a sweep's page is usable in Chromium, from a local disk and from S3 at 30 ms a request.

Usage: python bench/dashboard.py [TRIALS]   (Linux; pcsweep, minio, chromium and go on PATH, PCSWEEP_DATA_DIR set)

The sweep has 100,000 tiny trials by default, as 1,000 configurations with many seeds. It is shown finished,
and unfinished: without its tables and its outcome, as just before its end. Each figure is the median of three
loads by a new browser, first from a new server and then from the same one again.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from bucket import new_bucket
from measure import peak_mib
from proxy import Proxy
from tiny import tiny_sweep

DELAY = 0.03
REPEATS = 3
SELECTION = "variance>0.7"


def load_twice(folder: Path, settings: dict[str, str]) -> list[dict[str, float]]:
    loads = []
    with subprocess.Popen(
        ["pcsweep", "ui"], cwd=folder, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        assert server.stdout is not None
        page = server.stdout.readline().decode().strip() + "#/sweeps/default/s/latest"
        try:
            for _ in range(2):
                load = json.loads(subprocess.check_output([folder / "pageload", page, SELECTION]))
                loads.append(load | {"peak": peak_mib(server.pid)})
        finally:
            server.terminate()
    return loads


def report(name: str, folder: Path, settings: dict[str, str]) -> None:
    runs = [load_twice(folder, settings) for _ in range(REPEATS)]
    for visit, loads in zip(["new server", "again"], zip(*runs, strict=True), strict=True):
        median = {key: statistics.median(load[key] for load in loads) for key in loads[0]}
        print(
            f"{name}, {visit}: usable in {median['usable']:.2f} s, whole in {median['whole']:.2f} s, "
            f"{median['bytes'] / 1000:.0f} kB; a selection takes {median['selected']:.2f} s, "
            f"and {median['reselected']:.2f} s for every panel; the server peaks at {median['peak']:.0f} MiB",
            flush=True,
        )


def report_both(name: str, folder: Path, store: Path) -> None:
    report(f"{name}, disk", folder, {"PCSWEEP_STORE": str(store)})
    with new_bucket() as bucket:
        bucket.upload(store)
        proxy = Proxy(bucket.port, DELAY)
        try:
            report(f"{name}, S3", folder, bucket.settings(proxy.port))
        finally:
            proxy.close()


def main() -> None:
    trials = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["go", "build", "-o", folder / "pageload", "./pageload"], cwd=Path(__file__).parent, check=True)
        (folder / "s.yaml").write_text(tiny_sweep(trials))
        subprocess.run(["pcsweep", "run", "s.yaml"], cwd=folder, check=True, capture_output=True)
        finished = folder / ".pcsweep" / "store"
        report_both("finished", folder, finished)

        unfinished = folder / "unfinished"
        shutil.copytree(finished, unfinished, ignore=shutil.ignore_patterns("tables.json", "outcome.json"))
        report_both("unfinished", folder, unfinished)


if __name__ == "__main__":
    main()
