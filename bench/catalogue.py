"""Reads the catalogue's files from PCSWEEP_DATA_DIR for a peer, with the rows and columns that pcsweep keeps."""

import gzip
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass
class Table:
    rows: NDArray[np.float64]
    labels: NDArray[np.int64]
    test_from: int = 0  # the first row of its own test part


def content(name: str) -> bytes:
    path = Path(os.environ["PCSWEEP_DATA_DIR"]) / name
    return path.read_bytes() if path.exists() else gzip.decompress(path.with_name(name + ".gz").read_bytes())


def delimited(text: bytes, features: slice, label: int, header: int = 0) -> Table:
    cells = np.array([line.split(",") for line in text.decode().splitlines()[header:] if line.strip()])
    return Table(cells[:, features].astype(np.float64), np.unique(cells[:, label], return_inverse=True)[1])


def mnist() -> Table:
    def array(kind: str, header: int) -> NDArray[np.uint8]:
        return np.frombuffer(b"".join(content(f"{part}-{kind}-ubyte")[header:] for part in ["train", "t10k"]), np.uint8)

    pixels = array("images-idx3", 16).reshape(-1, 784).astype(np.float64)
    return Table(pixels / 255, array("labels-idx1", 8).astype(np.int64), 60_000)


def read(name: str) -> Table:
    match name:
        case "heart":
            return delimited(content("SPECTF.train") + b"\n" + content("SPECTF.test"), slice(1, None), 0)
        case "ionosphere":
            return delimited(content("ionosphere.csv"), slice(2, -1), -1)
        case "htad":
            return delimited(content("htad.csv"), slice(1, None), 0, header=1)
        case "parkinson":
            return delimited(content("pd_speech_features.csv"), slice(1, -1), -1, header=2)
        case "micromass":
            table = delimited(content("micro-mass.arff").lower().partition(b"@data")[2], slice(-1), -1)
            return Table(table.rows[:, np.ptp(table.rows, axis=0) > 0], table.labels)
        case "mnist":
            return mnist()
    raise SystemExit(f"{name}: no reader for this data set; add one to {__file__}")
