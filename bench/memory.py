"""Measures the peak memory of a whole sweep on data of CIFAR-10's size: six methods, one epoch, two slots.

Usage: python bench/memory.py [cifar | npy | parquet ...]   (Linux; pcsweep on PATH; 3 GB of temporary files)

`cifar` is records of bytes, with a test file a fifth as large. The others are float32, split at random.
"""

import argparse
import json
import multiprocessing
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from measure import measure
from numpy.typing import NDArray
from pyarrow import parquet

FILES = {
    "cifar": {"path": "train.bin", "test_path": "test.bin", "format": "cifar"},
    "npy": {"path": "x.npy", "label_path": "y.npy"},
    "parquet": {"path": "x.parquet", "label": "label"},
}
PIXELS, CLASSES, LIMIT_MIB = 3072, 10, 3072


def generate(rows: int, columns: int) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """The spectrum decays so that, as in CIFAR-10, about 220 components hold 95% of the variance."""
    rng, factors = np.random.default_rng(0), 400
    scales = np.arange(1, factors + 1) ** -0.6
    latent = rng.standard_normal((rows, factors), np.float32)
    x = latent @ (rng.standard_normal((factors, columns)) * scales[:, None]).astype(np.float32)
    x += 0.1 * rng.standard_normal((rows, columns), np.float32)
    return x, latent[:, :CLASSES].argmax(1).astype(np.uint8)


def write(folder: Path, kind: str, rows: int, columns: int) -> None:
    if kind == "cifar":
        x, y = generate(rows + rows // 5, PIXELS)
        records = np.column_stack([y, (128 + 20 * x).clip(0, 255).astype(np.uint8)])
        records[:rows].tofile(folder / "train.bin")
        records[rows:].tofile(folder / "test.bin")
        return
    x, y = generate(rows, columns)
    if kind == "npy":
        np.save(folder / "x.npy", x)
        np.save(folder / "y.npy", y)
    else:
        parquet.write_table(pa.table({f"x{j}": x[:, j] for j in range(columns)} | {"label": y}), folder / "x.parquet")


def sweep(folder: Path, kind: str, args: argparse.Namespace) -> None:
    # A command's peak starts from its parent's, so the data must never be in this process.
    writer = multiprocessing.get_context("spawn").Process(target=write, args=(folder, kind, args.rows, args.columns))
    writer.start()
    writer.join()
    if writer.exitcode != 0:
        raise SystemExit(f"could not write the {kind} file in {folder}")
    spec = {"datasets": [{"name": kind} | FILES[kind]], "seeds": args.seeds, "params": {"epochs": 1, "freeze": 0}}
    (folder / "s.yaml").write_text(json.dumps(spec))
    plan = json.loads(measure(["pcsweep", "plan", "s.yaml", "--slots", "2", "--json"], folder).output)
    m = measure(["pcsweep", "run", "s.yaml", "--slots", "2", "--json"], folder)
    data = plan["datasets"][0]
    print(
        f"{kind}, {data['rows']} × {data['features']}, {json.loads(m.output)['trials']['computed']} trials: "
        f"peak {m.peak_mib:.0f} MiB ({LIMIT_MIB} allowed, {plan['memory_bytes'] >> 20} planned), "
        f"{m.seconds:.0f} s, {m.cpu_seconds:.0f} s of processor time",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", help=f"any of {', '.join(FILES)} (default: all)")
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--columns", type=int, default=PIXELS, help="of the float32 files")
    parser.add_argument("--seeds", type=int, default=2)
    args = parser.parse_args()
    if unknown := set(args.kinds) - set(FILES):
        parser.error(f"unknown kinds {sorted(unknown)}; choose among {', '.join(FILES)}")
    for kind in args.kinds or FILES:
        with tempfile.TemporaryDirectory() as folder:
            sweep(Path(folder), kind, args)


if __name__ == "__main__":
    main()
