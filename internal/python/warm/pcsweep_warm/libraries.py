"""Imports libraries in the parent, and finds out whether a fork of it is still like a cold run."""

from __future__ import annotations

import ctypes
import importlib
import itertools
import logging
import os
import signal
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Any

from . import seeds
from .guard import Preloaded
from .origin import is_library_file

# Their threads do not survive a fork.
FORK_UNSAFE = {"jax": "JAX", "jaxlib": "JAX", "tensorflow": "TensorFlow"}
LONGEST_IMPORT_SECONDS = 300
CUDA_ERROR_NOT_INITIALIZED = 3


class RunCold(Exception):
    """Says why no more trials may be forked."""


class WatchedArguments(list[str]):
    """Stands in for sys.argv, and notes whether more than the program's name is read."""

    was_read = False

    def __getitem__(self, index: Any) -> Any:
        self.was_read = self.was_read or index != 0
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[str]:
        self.was_read = True
        return super().__iter__()

    def __contains__(self, item: object) -> bool:
        self.was_read = True
        return super().__contains__(item)


class Libraries:
    def __init__(self, folder: str, program: str) -> None:
        self.folder = folder
        self.preloaded: dict[str, Preloaded] = {}
        self.arguments = WatchedArguments([program])
        sys.argv = self.arguments
        self.first_environment = dict(os.environ)
        self.generators = seeds.Generators()
        # The globals that hold a path in the parent's folder.
        self.paths: list[tuple[dict[str, Any], str]] = []
        # Made here, since a trial that went through the names would have to copy their pages.
        self.loaded = frozenset(sys.modules)

    def load(self, name: str, by_user: bool) -> None:
        refuse_fork_unsafe([name.partition(".")[0]])
        states = seeds.global_states()
        files = open_files()
        filters = list(warnings.filters)
        signal.alarm(LONGEST_IMPORT_SECONDS)
        try:
            importlib.import_module(name)
            added = itertools.takewhile(lambda rule: rule not in filters, warnings.filters)
            self.preloaded[name] = Preloaded(by_user, list(added))
        except ImportError:
            pass  # each trial will meet the same
        except BaseException as error:
            raise RunCold(f"importing {name} apart from the program fails: {error!r}") from error
        finally:
            signal.alarm(0)
        refuse_fork_unsafe(list(sys.modules))
        self.examine_new_modules(name)
        # What a library made as it loaded is shared, so no trial may tidy it away as it ends.
        for finaliser in weakref.finalize._registry:  # type: ignore[attr-defined]
            finaliser.atexit = False
        effects = {
            "initialises CUDA": is_cuda_initialised(),
            "starts a thread": threading.active_count() > 1,
            "leaves a file open": bool(open_files() - files),
            "reads the command line": self.arguments.was_read,
            "sets up logging": bool(logging.root.handlers),
            "uses a global random state": not states.items() <= seeds.global_states().items(),
        }
        for effect, happened in effects.items():
            if happened:
                raise RunCold(f"importing {name} {effect}")

    def examine_new_modules(self, imported: str) -> None:
        new = sys.modules.keys() - self.loaded - {"__mp_main__"}  # multiprocessing's name for __main__
        self.loaded = frozenset(sys.modules)
        for name in new:
            # Attributes would wake a lazy module.
            try:
                values = object.__getattribute__(sys.modules[name], "__dict__")
            except AttributeError:
                continue
            file = values.get("__file__")
            if isinstance(file, str) and os.path.isabs(file) and not is_library_file(file):
                raise RunCold(f"importing {imported} runs your own module {name}")
            for key, value in values.items():
                if issubclass(type(value), (str, PurePath)) and self.folder in str(value):
                    self.paths.append((values, key))
                self.generators.add(value)

    def move_to(self, folder: str, environment: dict[str, str]) -> None:
        """Makes the libraries as they would be, had a trial imported them in its own folder."""
        for name, value in os.environ.items():
            if self.first_environment.get(name) != value:  # a library has set it
                environment[name] = value.replace(self.folder, folder)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        for values, key in self.paths:
            values[key] = type(values[key])(str(values[key]).replace(self.folder, folder))
        sys.path[:] = [entry.replace(self.folder, folder) for entry in sys.path]
        self.generators.reseed()


def refuse_fork_unsafe(modules: list[str]) -> None:
    for name in FORK_UNSAFE.keys() & modules:
        raise RunCold(f"{FORK_UNSAFE[name]} does not survive a fork")


def open_files() -> set[str]:
    """Returns the descriptors that forks would share a position or a connection in."""
    files = set()
    for entry in os.scandir("/proc/self/fd"):
        try:
            target = os.readlink(entry.path)
        except OSError:
            continue
        if not target.startswith(("/dev/", "/proc/")):
            files.add(f"{entry.name} {target}")
    return files


def is_cuda_initialised() -> bool:
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        if b"/libcuda.so" in line:
            driver = ctypes.CDLL(os.fsdecode(line[line.index(b"/") :]))
            status: int = driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int()))
            return status != CUDA_ERROR_NOT_INITIALIZED
    return False
