"""Times `pcsweep data inspect` beside pandas on a tall and on a wide CSV file.

Usage: python bench/read_csv.py [tall|wide]   (pcsweep must be on PATH; Linux)
"""

import random
import sys
import tempfile
from pathlib import Path

from measure import measure


def write(path: Path, rows: int, columns: int, cell: str) -> None:
    """Repeats a few distinct rows, since no reader takes note of that."""
    rng = random.Random(1)
    distinct = [
        ",".join(cell % rng.uniform(0, 2) for _ in range(columns)) for _ in range(min(rows, 3_000_000 // columns))
    ]
    with path.open("w") as file:
        file.write(",".join(f"x{j}" for j in range(columns)) + ",class\n")
        for i in range(rows):
            file.write(f"{distinct[i % len(distinct)]},{i % 3}\n")


def main() -> None:
    shapes = {"tall": (1_110_000, 100, "%.6f"), "wide": (500, 1_100_000, "%.0f")}
    for name in sys.argv[1:] or shapes:
        rows, columns, cell = shapes[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "data.csv")
            write(path, rows, columns, cell)
            megabytes = path.stat().st_size / 1e6
            print(f"{name}: {rows} × {columns}, {megabytes:.0f} MB, a matrix of {rows * columns * 8 / 2**20:.0f} MiB")
            readers = {"pcsweep": ["pcsweep", "data", "inspect", path.name]}
            if name == "tall":  # pandas makes a Python object or two for every column
                readers["pandas"] = [sys.executable, "-c", "import pandas; pandas.read_csv('data.csv')"]
            for reader, command in readers.items():
                m = measure(command, path.parent)
                print(f"  {reader}: {m.seconds:.1f} s, {megabytes / m.seconds:.0f} MB/s, peak {m.peak_mib:.0f} MiB")


if __name__ == "__main__":
    main()
