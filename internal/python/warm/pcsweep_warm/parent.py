"""Takes the worker's requests, follows the scout's imports, and forks."""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import socket
import sys
import time
import traceback
from typing import NoReturn

from . import trial
from .libraries import Libraries, RunCold
from .trial import Request

WORKER_DESCRIPTOR = 3
# Other trials wait until the scout has imported nothing for this long.
QUIET_SECONDS = 0.25


class Parent:
    def __init__(self, folder: str, program: str) -> None:
        self.worker = socket.socket(fileno=WORKER_DESCRIPTOR)
        self.libraries = Libraries(folder, program)
        self.waiting: list[Request] = []
        self.running: dict[int, Request] = {}
        # Why no more trials are forked.
        self.cold = ""
        self.needs_scout = True
        self.scout_pid = 0
        self.scout_pipe: int | None = None
        self.unread = b""
        self.quiet_at = 0.0
        self.signals, self.signal_sink = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self.signal_sink)

    def step(self) -> None:
        watched = [self.worker.fileno(), self.signals]
        if self.scout_pipe is not None:
            watched.append(self.scout_pipe)
        timeout = max(0, self.quiet_at - time.monotonic()) if self.waiting else None
        ready, _, _ = select.select(watched, [], [], timeout)
        if self.signals in ready:
            os.read(self.signals, 4096)
            self.reap()
        if self.scout_pipe is not None and self.scout_pipe in ready:
            self.follow(self.scout_pipe)
        if self.worker.fileno() in ready:
            self.accept()
        while self.waiting and time.monotonic() >= self.quiet_at:
            self.fork(self.waiting.pop(0))

    def accept(self) -> None:
        message, descriptors, _, _ = socket.recv_fds(self.worker, 1, 2)
        if not message:
            os._exit(0)
        worker = socket.socket(fileno=descriptors[0])
        worker.set_inheritable(False)
        with worker.makefile("rb") as stream:
            fields = json.loads(stream.readline())
        self.waiting.append(Request(worker, descriptors[1], **fields))

    def reap(self) -> None:
        for pid in list(self.running):
            ended, status = os.waitpid(pid, os.WNOHANG)
            if not ended:
                continue
            if pid == self.scout_pid:
                self.needs_scout = status != 0  # it may have failed before its imports
            request = self.running.pop(pid)
            request.tell(status=status)
            request.worker.close()

    def follow(self, pipe: int) -> None:
        received = os.read(pipe, 1 << 20)
        *lines, self.unread = (self.unread + received).split(b"\n")
        try:
            for message in map(json.loads, lines):
                if "load" in message:
                    self.libraries.load(message["load"], message["by_user"])
                elif "note" in message:
                    self.worker.sendall(json.dumps(message).encode() + b"\n")
        except RunCold as reason:
            self.cold = str(reason)
        self.quiet_at = time.monotonic() + QUIET_SECONDS
        if self.cold or not received:
            os.close(pipe)
            self.scout_pipe = None
            self.quiet_at = 0

    def fork(self, request: Request) -> None:
        if self.cold:
            request.tell(cold=self.cold)
            request.worker.close()
            os.close(request.output)
            return
        to_parent = None
        if self.needs_scout and self.scout_pipe is None:
            self.scout_pipe, to_parent = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        sys.stdout.flush()
        gc.freeze()  # a collection in the trial would copy every page
        pid = os.fork()
        if pid == 0:
            self.become(request, to_parent)
        os.close(request.output)
        self.running[pid] = request
        if to_parent is not None:
            os.close(to_parent)
            self.needs_scout = False
            self.scout_pid = pid
            self.quiet_at = time.monotonic() + QUIET_SECONDS

    def become(self, request: Request, to_parent: int | None) -> NoReturn:
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            self.worker.close()
            for other in [*self.waiting, *self.running.values()]:
                other.worker.close()
            outputs = [other.output for other in self.waiting]
            for descriptor in [self.signals, self.signal_sink, self.scout_pipe, *outputs]:
                if descriptor is not None:
                    os.close(descriptor)
            trial.run(request, self.libraries, to_parent)
        except BaseException as error:
            traceback.print_exc()
            request.tell(cold=f"a forked trial failed outside the program: {error!r}")
        finally:
            os._exit(1)


def serve() -> NoReturn:
    del sys.path[0]  # this package's folder
    parent = Parent(*sys.argv[1:])
    while True:
        parent.step()
