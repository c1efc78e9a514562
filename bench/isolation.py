"""Runs a command with no network but its own loopback, since Ray listens on every interface."""

import fcntl
import os
import socket
import struct
import sys

# Put this before the command.
ISOLATED = ["unshare", "-rn", sys.executable, os.path.abspath(__file__)]


def raise_loopback() -> None:
    set_flags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH14x", b"lo", up_loopback_running))


if __name__ == "__main__":
    raise_loopback()
    os.execvp(sys.argv[1], sys.argv[1:])
