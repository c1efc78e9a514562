"""A stand-in for training that sleeps, so that 16 slots need no 16 cores. Both tools run it."""

import math
import os
import random
import time
from collections.abc import Iterator

NAMES = ["a", "b", "c", "d"]
OPTIMUM = [0.2, 0.7, 0.4, 0.9]
EPOCHS = 27
EPOCH_SECONDS = 0.1
# About 1 in 300 random configurations ends below it.
TARGET = 0.048


def note(event: str) -> None:
    with open(os.environ["EVENTS"], "a") as events:
        print(event, time.time(), file=events)


def train(a: float, b: float, c: float, d: float) -> Iterator[dict[str, float]]:
    """Yields a loss that falls at a speed of its own, so that early epochs rank configurations only roughly."""
    note("start")
    own = random.Random(f"{a} {b} {c} {d}")
    floor = sum((x - best) ** 2 for x, best in zip([a, b, c, d], OPTIMUM, strict=True))
    gap = own.lognormvariate(math.log(0.5), 0.3)
    pace = own.lognormvariate(math.log(EPOCH_SECONDS), 0.5)
    for epoch in range(1, EPOCHS + 1):
        time.sleep(pace)
        loss = floor + gap / epoch + own.gauss(0, 0.002)
        if epoch == EPOCHS and loss <= TARGET:
            note("target")
        yield {"epoch": epoch, "loss": loss}
