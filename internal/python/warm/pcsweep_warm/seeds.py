"""Gives each trial the fresh random states that a cold run has."""

from __future__ import annotations

import random
import sys
import weakref
from typing import Any

# A seed from the operating system is all but always larger than this, and a person's is not.
LARGEST_CHOSEN_SEED = 2**32


def global_states() -> dict[str, object]:
    """Returns the states that a program could have seeded before its next import."""
    states: dict[str, object] = {"random": random.getstate()}
    if "numpy.random" in sys.modules:
        _, key, position, *_ = sys.modules["numpy.random"].get_state()
        states["numpy"] = (key.tobytes(), position)
    if torch_generator():
        states["torch"] = torch_generator().get_state().tolist()
    return states


def torch_generator() -> Any:
    return getattr(sys.modules.get("torch"), "default_generator", None)


class Generators:
    """The libraries' generators that were seeded by the operating system."""

    def __init__(self) -> None:
        self.of_numpy: list[Any] = []
        self.of_python: weakref.WeakSet[random.Random] = weakref.WeakSet()
        self.plain_seed = random.Random.seed

        # Python's generators do not remember their seed.
        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            self.plain_seed(generator, a, version)
            if a is None:
                self.of_python.add(generator)
            else:
                self.of_python.discard(generator)

        random.Random.seed = seed  # type: ignore[method-assign, assignment]

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind.__name__ not in ("RandomState", "Generator") or "numpy" not in kind.__module__:
            return
        bits = value._bit_generator
        if getattr(bits._seed_seq, "entropy", 0) > LARGEST_CHOSEN_SEED:
            self.of_numpy.append(bits)

    def reseed(self) -> None:
        # The module `random` reseeds its own generator after a fork.
        random.Random.seed = self.plain_seed  # type: ignore[method-assign]
        for generator in self.of_python:
            generator.seed()
        for bits in self.of_numpy:
            bits.state = type(bits)().state
        if torch_generator() and torch_generator().initial_seed() > LARGEST_CHOSEN_SEED:
            torch_generator().seed()
