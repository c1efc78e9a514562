"""Times the isotropic example of PCA regression, and measures the peak memory of one split of very wide data.

Usage: python bench/pcr.py [isotropic | wide ...]   (Linux; pcsweep on PATH; 3 GB of temporary files)

`wide` is a CSV file of genotypes, 0 to 2, with the size of the Diverse MAGIC wheat data.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
from measure import Measured, measure

EXAMPLE = Path(__file__).resolve().parent.parent / "examples" / "pcr-isotropic.yaml"
LIMIT_SECONDS, LIMIT_MIB = 60, 8192


def run(folder: Path, sweep: Path) -> tuple[Measured, int]:
    m = measure(["pcsweep", "run", str(sweep), "--slots", "2", "--json"], folder)
    return m, int(json.loads(m.output)["trials"]["computed"])


def isotropic(folder: Path, _: argparse.Namespace) -> str:
    m, trials = run(folder, EXAMPLE)
    return f"{trials} trials: {m.seconds:.1f} s ({LIMIT_SECONDS} allowed), {m.cpu_seconds:.1f} s of processor time"


def write(path: Path, rows: int, columns: int) -> None:
    """Writes a row at a time, since a command's peak memory starts from its parent's."""
    rng = np.random.default_rng(0)
    line = np.full(2 * columns, ord(","), np.uint8)
    with path.open("wb") as file:
        file.write(b"".join(b"snp%d," % j for j in range(columns)) + b"yield\n")
        for _ in range(rows):
            genotypes = rng.integers(0, 3, columns, np.uint8)
            line[::2] = genotypes + ord("0")
            file.write(line.tobytes() + b"%.4f\n" % (genotypes[:100].mean() + 0.1 * rng.standard_normal()))


def wide(folder: Path, args: argparse.Namespace) -> str:
    write(folder / "wide.csv", args.rows, args.columns)
    data = {"path": "wide.csv", "label": "yield"}
    spec = {"study": "pcr", "datasets": [data], "seeds": 1, "params": {"components": [5, 50]}}
    (folder / "wide.yaml").write_text(json.dumps(spec))
    m, trials = run(folder, folder / "wide.yaml")
    return (
        f"{args.rows} × {args.columns}, {trials} trials of one split: peak {m.peak_mib:.0f} MiB ({LIMIT_MIB} allowed), "
        f"{m.seconds:.0f} s, {m.cpu_seconds:.0f} s of processor time"
    )


def main() -> None:
    benchmarks = {"isotropic": isotropic, "wide": wide}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(benchmarks)} (default: all)")
    parser.add_argument("--rows", type=int, default=504)
    parser.add_argument("--columns", type=int, default=1_100_000)
    args = parser.parse_args()
    if unknown := set(args.names) - set(benchmarks):
        parser.error(f"unknown benchmarks {sorted(unknown)}; choose among {', '.join(benchmarks)}")
    for name in args.names or benchmarks:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name}, {benchmarks[name](Path(folder), args)}", flush=True)


if __name__ == "__main__":
    main()
