"""Ends a forked trial as soon as it does what a cold run would have done differently."""

from __future__ import annotations

import builtins
import json
import os
import socket
import sys
import warnings
from dataclasses import dataclass
from types import ModuleType
from typing import Any, NoReturn

from .origin import hidden_library, is_loading_library


@dataclass
class Preloaded:
    """An import that the parent has made."""

    # Whether the scout's own code asked for it.
    by_user: bool
    # The warning filters that it put first.
    filters: list[Any]


class Guard:
    def __init__(self, worker: socket.socket, preloaded: dict[str, Preloaded], loaded: frozenset[str]) -> None:
        self.worker = worker
        # What the parent has imported and this trial has not.
        self.pending = dict(preloaded)
        self.loaded = loaded
        self.path = list(sys.path)
        # The first variable that the program has changed.
        self.variable = ""
        self.plain_import = builtins.__import__
        self.plain_putenv = os.putenv
        self.plain_unsetenv = os.unsetenv

    def start(self) -> None:
        self.check_hidden([os.getcwd(), *sys.path])
        # os.environ calls these.
        os.putenv = self.putenv  # type: ignore[assignment]
        os.unsetenv = self.unsetenv  # type: ignore[assignment]
        if self.pending:
            builtins.__import__ = self.checked_import

    def run_cold(self, reason: str) -> NoReturn:
        self.worker.sendall(json.dumps({"cold": reason}).encode() + b"\n")
        os._exit(1)

    def check_hidden(self, folders: list[str]) -> None:
        hiding = hidden_library(folders, self.loaded)
        if hiding:
            self.run_cold(f"{hiding} has the name of a library")

    def putenv(self, name: str | bytes, value: str | bytes) -> None:
        self.notice(os.fsdecode(name), os.fsdecode(value))
        self.plain_putenv(name, value)

    def unsetenv(self, name: str | bytes) -> None:
        self.notice(os.fsdecode(name), None)
        self.plain_unsetenv(name)

    def notice(self, name: str, value: str | None) -> None:
        # Many scripts set the hash seed, which Python reads only before it starts.
        if self.variable or name == "PYTHONHASHSEED" or os.environ.get(name) == value:
            return
        if not is_loading_library(sys._getframe()):
            self.variable = name

    def checked_import(self, name: str, *args: Any, **kwargs: Any) -> ModuleType:
        if self.pending:
            self.check_import(name)
            for item in (args[2] if len(args) > 2 else None) or ():  # from name import item
                self.check_import(f"{name}.{item}")
        return self.plain_import(name, *args, **kwargs)

    def check_import(self, name: str) -> None:
        while name:
            if name in self.pending:
                self.take_over(name, self.pending.pop(name))
            name = name.rpartition(".")[0]

    def take_over(self, name: str, preloaded: Preloaded) -> None:
        setting = self.changed_setting(preloaded.by_user)
        if setting:
            self.run_cold(f"the program sets {setting} before it imports {name}")
        if sys.path != self.path:
            self.check_hidden(sys.path)
        # These would now come before any filter that the program has set.
        for action, message, category, module, line in reversed(preloaded.filters):
            warnings.filterwarnings(action, pattern_of(message), category, pattern_of(module), line)

    def changed_setting(self, by_user: bool) -> str:
        """Names what the program has changed that a library may read as it loads."""
        default_type = getattr(sys.modules.get("torch"), "get_default_dtype", None)
        # PyTorch's own late imports make no tensors that a program uses.
        if by_user and default_type and str(default_type()) != "torch.float32":
            return "PyTorch's default type"
        return self.variable

    def check_all_were_imported(self) -> None:
        """A library may change others as it loads, which this trial must then not have seen."""
        for name, preloaded in self.pending.items():
            if preloaded.by_user:
                self.run_cold(f"only some trials import {name}")


def pattern_of(expression: Any) -> str:
    return str(getattr(expression, "pattern", expression or ""))
