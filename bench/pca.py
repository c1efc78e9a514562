"""Times PCA beside NumPy's on the same standardised rows, in CPU time on one thread.

Usage: python bench/pca.py [parkinson|mnist|cifar10-part]   (needs go and PCSWEEP_DATA_DIR)
On AMD processors give NumPy OpenBLAS, which is faster there than MKL.
"""

import os

# NumPy's libraries read these as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
ROUNDS = 3


def unpacked(name: str) -> bytes:
    path = Path(os.environ["PCSWEEP_DATA_DIR"], name)
    return path.read_bytes() if path.exists() else gzip.decompress(Path(f"{path}.gz").read_bytes())


def parkinson() -> Matrix:
    """As many rows as a split trains on, which are fewer than the columns."""
    rows = np.loadtxt(unpacked("pd_speech_features.csv").decode().splitlines(), delimiter=",", skiprows=2)
    return np.array(rows[np.random.default_rng(0).permutation(len(rows))[:529], 1:-1], np.float64)


def mnist() -> Matrix:
    return np.frombuffer(unpacked("train-images-idx3-ubyte"), np.uint8, offset=16).reshape(-1, 784).astype(np.float64)


def cifar() -> Matrix:
    return np.frombuffer(unpacked("cifar10-part-train.bin"), np.uint8).reshape(-1, 3073)[:, 1:].astype(np.float64)


def standardise(x: Matrix) -> Matrix:
    x -= x.mean(axis=0)
    deviation = x.std(axis=0)
    x /= np.where(deviation > 0, deviation, 1)
    return np.ascontiguousarray(x)


def theirs(x: Matrix) -> tuple[float, int, int]:
    """Returns the seconds, the rank and r at 95%. NumPy is spared the centring and the signs."""
    began = time.process_time()
    wide = x.shape[0] < x.shape[1]
    values, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)  # such a product fills one triangle
    zeros = int(np.count_nonzero(values <= 1e-10 * values[-1]))
    values, components = values[zeros:], vectors[:, zeros:].T
    if wide:
        components = components @ x
        components /= np.sqrt(values)[:, None]
    seconds = time.process_time() - began
    return seconds, len(components), int(np.searchsorted(np.cumsum(values[::-1]), 0.95 * values.sum())) + 1


def ours(program: Path, matrix: Path, columns: int) -> tuple[float, int, int]:
    flags = ["-test.run=^$", "-test.bench=^BenchmarkFit$", "-test.benchtime=1x", "-test.cpu=1"]
    words = subprocess.check_output([program, *flags, f"-matrix={matrix}", f"-columns={columns}"], text=True).split()
    milliseconds, rank, r = (float(words[words.index(unit) - 1]) for unit in ("cpu-ms/op", "rank", "r"))
    return milliseconds / 1000, int(rank), int(r)


def main() -> None:
    readers = {"parkinson": parkinson, "mnist": mnist, "cifar10-part": cifar}
    names = sys.argv[1:] or list(readers)
    if not set(names) <= set(readers) or "PCSWEEP_DATA_DIR" not in os.environ:
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        program, matrix = Path(folder, "pca.test"), Path(folder, "matrix")
        subprocess.run(["go", "test", "-c", "-o", program, "./pcacore/pca"], cwd=Path(__file__).parents[1], check=True)
        print(f"NumPy {np.__version__}, the best of {ROUNDS} rounds")
        for name in names:
            x = standardise(readers[name]())
            x.tofile(matrix)
            rounds = [(ours(program, matrix, x.shape[1]), theirs(x)) for _ in range(ROUNDS)]
            go, numpy = (min(side) for side in zip(*rounds, strict=True))
            if go[1:] != numpy[1:]:
                raise SystemExit(f"{name}: the rank and r are {go[1:]}, but {numpy[1:]} in NumPy")
            print(
                f"{name}, {x.shape[0]} × {x.shape[1]}, rank {go[1]}: "
                f"pcsweep {go[0]:.3f} s, NumPy {numpy[0]:.3f} s, ratio {go[0] / numpy[0]:.2f}"
            )


if __name__ == "__main__":
    main()
