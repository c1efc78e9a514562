"""Turns a fork of the parent into a trial's own process, and runs its script."""

from __future__ import annotations

import atexit
import builtins
import ctypes
import gc
import io
import itertools
import json
import os
import runpy
import socket
import sys
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NoReturn

from .guard import Guard
from .libraries import Libraries
from .origin import is_library_file
from .scout import Scout

LIBC = ctypes.CDLL(None)
LIBC.getenv.restype = ctypes.c_void_p
# The base of all files. io.IOBase is an abstract class over it, and far slower to test for.
FILE = io.IOBase.__base__ or object
MARK = "PCSWEEP_PROCESS"


@dataclass
class Request:
    """A trial that the worker wants started."""

    worker: socket.socket
    output: int
    # What follows the interpreter and its options: a script, or -m and a module.
    args: list[str]
    folder: str
    env: dict[str, str]

    def tell(self, **message: object) -> None:
        with suppress(OSError):  # the worker has given the trial up
            self.worker.sendall(json.dumps(message).encode() + b"\n")


def run(request: Request, libraries: Libraries, scout_pipe: int | None) -> NoReturn:
    os.setsid()
    # The worker knows a trial's processes by a variable in /proc, which setenv does not change.
    mark = request.env[MARK].encode()
    ctypes.memmove(LIBC.getenv(MARK.encode()), mark, len(mark))
    request.worker.sendall(json.dumps({"pid": os.getpid()}).encode() + b"\n")
    os.dup2(request.output, 1)
    os.dup2(request.output, 2)
    os.close(request.output)
    os.chdir(os.path.join(request.folder, "work"))
    libraries.move_to(request.folder, request.env)

    is_module = request.args[0] == "-m"
    sys.argv = ["-m", *request.args[2:]] if is_module else request.args
    libraries.arguments[:] = sys.argv
    sys.path.insert(0, os.getcwd() if is_module else str(Path(sys.argv[0]).resolve().parent))
    guard = Guard(request.worker, libraries.preloaded, libraries.loaded)
    guard.start()
    if scout_pipe is not None:
        sys.meta_path.insert(0, Scout(scout_pipe, guard))

    trial_pid = os.getpid()
    status = run_main(request.args[1] if is_module else None)
    shut_down(guard.loaded)
    if status == 0 and os.getpid() == trial_pid:
        guard.check_all_were_imported()
    os._exit(status)


def run_main(module: str | None) -> int:
    """Does what the interpreter does with a script or a module, and returns the exit status."""
    # Libraries may hold the module __main__, so it is emptied and not replaced.
    main = vars(sys.modules["__main__"])
    main.clear()
    main.update(__name__="__main__", __builtins__=builtins, __annotations__={})
    main.update(__doc__=None, __package__=None, __spec__=None, __cached__=None)
    try:
        if module:
            runpy._run_module_as_main(module)  # type: ignore[attr-defined]
        else:
            script = os.path.join(os.getcwd(), sys.argv[0])
            main.update(__file__=script, __loader__=SourceFileLoader("__main__", script))
            exec(compile(Path(script).read_bytes(), script, "exec", dont_inherit=True), main)
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return (end.code or 0) & 0xFF
        print(end.code, file=sys.stderr)
        return 1
    except BaseException as error:
        from_script = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(from_script), from_script)
        return 1
    return 0


def shut_down(preloaded: frozenset[str]) -> None:
    """Ends as the interpreter does, but leaves the libraries, which take long to dismantle."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    imported = itertools.takewhile(lambda name: name not in preloaded, reversed(sys.modules))
    for name in ["__main__", *imported]:
        values = getattr(sys.modules.get(name), "__dict__", {})
        if name == "__main__" or not is_library_file(values.get("__file__") or "<built in>"):
            while values:
                values.popitem()  # the last first, so that a finaliser still finds the imports
    # The parent's objects are frozen, and so are neither listed nor collected.
    files = [item for item in gc.get_objects() if issubclass(type(item), FILE)]
    for file in [*files, sys.stdout, sys.stderr]:
        with suppress(Exception):  # it is closed
            file.flush()
    files.clear()
    gc.collect()
    LIBC.fflush(None)
