"""Tells installed libraries from the user's own code."""

from __future__ import annotations

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator
from types import FrameType

from . import STARTUP_MODULES

LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")
    for folder in [
        sysconfig.get_path("stdlib"),
        sysconfig.get_config_var("DESTSHARED") or sysconfig.get_path("platstdlib"),
        site.getusersitepackages(),
        *site.getsitepackages(),
    ]
)
STANDARD_MODULES: frozenset[str] = getattr(sys, "stdlib_module_names", frozenset())


def is_library_file(path: str) -> bool:
    # A frozen module, and generated code, have a name in angle brackets.
    return path.startswith(LIBRARY_FOLDERS) or path.startswith("<")


def is_library(package: str) -> bool:
    """Reports whether a top-level package is installed, without importing it."""
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        return False
    if spec is None:
        return False
    if spec.has_location and spec.origin:
        return is_library_file(spec.origin)
    return all(is_library_file(folder) for folder in spec.submodule_search_locations or [])


def callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


def is_loading_library(frame: FrameType) -> bool:
    """Reports whether a frame was reached from the body of a library's module."""
    return any(
        caller.f_code.co_name == "<module>"
        and caller.f_code.co_filename.startswith(LIBRARY_FOLDERS)
        and caller.f_globals.get("__name__") != "__main__"
        for caller in callers(frame)
    )


def hidden_library(folders: list[str], loaded: frozenset[str]) -> str | None:
    """Returns a file of the user's that a cold run would import in place of a loaded module."""
    for folder in folders:
        if is_library_file(os.path.join(folder, "")) or not os.path.isdir(folder):
            continue
        for entry in os.listdir(folder):
            name = entry.removesuffix(".py")
            if name not in loaded or name in STARTUP_MODULES or name in sys.builtin_module_names:
                continue
            if name != entry or os.path.exists(os.path.join(folder, entry, "__init__.py")):
                return entry
    return None
