"""Tells the parent which libraries a trial imports, as far as any trial would import them alike."""

from __future__ import annotations

import ast
import json
import linecache
import os
import sys
from contextlib import suppress
from types import FrameType

from .guard import Guard
from .origin import STANDARD_MODULES, callers, is_library, is_library_file, is_loading_library


class Scout:
    """An entry of sys.meta_path that finds nothing, and so sees each import begin."""

    def __init__(self, pipe: int, guard: Guard) -> None:
        self.pipe = pipe
        self.guard = guard
        self.pid = os.getpid()
        self.packages = set(guard.loaded)
        # Once an import is passed over, any new package might bring it in.
        self.takes_new_packages = True

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        frame = sys._getframe(1)
        importing = frame.f_back and frame.f_back.f_code.co_name == "_find_and_load_unlocked"
        if not importing or os.getpid() != self.pid:
            return
        if is_loading_library(frame):
            self.packages.add(name)
            self.send()  # the scout is still busy
        elif is_library(name.partition(".")[0]):
            self.consider(name, frame)

    def consider(self, name: str, frame: FrameType) -> None:
        package = name.partition(".")[0]
        importer = next(f for f in callers(frame) if not is_import_machinery(f))
        by_user = not is_library_file(importer.f_code.co_filename)
        setting = self.guard.changed_setting(by_user)
        if setting:
            self.pass_over(package, f"the program sets {setting} before importing it")
        elif by_user and not is_unconditional(importer):
            self.pass_over(package, "the program imports it only under a condition")
        elif self.takes_new_packages or package in self.packages:
            self.packages.add(package)
            self.send(load=name, by_user=by_user and package not in STANDARD_MODULES)

    def pass_over(self, package: str, reason: str) -> None:
        if package in STANDARD_MODULES:
            return
        if self.takes_new_packages:
            self.send(note=f"each trial imports {package} anew, since {reason}")
        self.takes_new_packages = False

    def send(self, **message: object) -> None:
        with suppress(OSError):  # the parent has stopped listening, or is far behind
            os.write(self.pipe, json.dumps(message).encode() + b"\n")


def is_import_machinery(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("importlib", __package__))


BRANCHES = ("If", "For", "AsyncFor", "While", "Match", "ExceptHandler")


def is_unconditional(frame: FrameType) -> bool:
    """Reports whether a frame is at an import statement that no branch or loop encloses."""
    try:
        tree = ast.parse("".join(linecache.getlines(frame.f_code.co_filename)))
    except SyntaxError:
        return False
    around = [
        node
        for node in ast.walk(tree)
        if isinstance(node, (ast.stmt, ast.ExceptHandler))
        and node.lineno <= frame.f_lineno <= (node.end_lineno or node.lineno)
    ]
    is_statement = any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in around)
    return is_statement and not any(is_branch(node) for node in around)


def is_branch(node: ast.AST) -> bool:
    if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
        return False
    return type(node).__name__ in BRANCHES
