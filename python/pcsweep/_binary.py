"""Calls the binary."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

PROGRESS = re.compile(r"[\w ]+: \d+/\d+ trials")
# A dict has no lines that its author could look up.
PLACE_IN_DICT = re.compile(r"^stdin\.yaml:\d+:\d+: ")
INTERRUPTED = 130


class SweepError(Exception):
    """pcsweep has refused a sweep, or could not finish it."""


@dataclass
class Finished:
    status: int
    output: bytes
    # What it told the user, unless that went straight to a terminal.
    messages: str

    def error(self) -> SweepError:
        return SweepError(self.messages or f"pcsweep ended with the status {self.status}; see its messages above")


def find_binary() -> str:
    bundled = shutil.which("pcsweep", path=Path(__file__).with_name("bin"))
    found = bundled or shutil.which("pcsweep")
    if found is None:
        raise SweepError("there is no pcsweep binary in this package or on PATH; install the wheel of a release")
    return found


def call(arguments: list[str], text: str = "") -> Finished:
    """Runs a command with some text as its input, and shows its messages as they come."""
    # A sweep's `python3` is then this one, also in a notebook whose environment was never activated.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)])
    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile() as output:
        source.write(text.encode())
        source.seek(0)
        child = subprocess.Popen(
            [find_binary(), *arguments],
            env={**os.environ, "PATH": path},
            stdin=source,
            stdout=output,
            stderr=None if sys.stderr.isatty() else subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )
        with child:
            messages = attend(child)
        if child.returncode == INTERRUPTED:
            raise KeyboardInterrupt
        output.seek(0)
        return Finished(child.returncode, output.read(), messages)


def attend(child: subprocess.Popen[str]) -> str:
    try:
        messages = relay(child.stderr or [])
        child.wait()
    except KeyboardInterrupt:
        # A terminal and a notebook interrupt the binary too, and a second interrupt would end it at once.
        try:
            child.wait(5)
        except subprocess.TimeoutExpired:
            child.send_signal(signal.SIGTERM)
        relay(child.stderr or [])
        child.wait()
        raise
    return messages


def relay(lines: Iterable[str]) -> str:
    """Prints the binary's messages, and returns the last few. A notebook gets progress on one line."""
    in_notebook = "ipykernel" in sys.modules
    stream = sys.stdout if in_notebook else sys.stderr  # a notebook shows the other in red
    messages = []
    erase = ""
    for printed in lines:
        line = PLACE_IN_DICT.sub("", printed)
        is_progress = PROGRESS.match(line)
        if is_progress and in_notebook:
            print(erase + line.rstrip(), end="", file=stream, flush=True)
            erase = "\r" + " " * len(line) + "\r"
        else:
            print(erase + line, end="", file=stream, flush=True)
            erase = ""
        if not is_progress:
            messages.append(line)
    return "".join(messages[-10:]).strip()
