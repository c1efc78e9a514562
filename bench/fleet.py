"""A Temporal server and some workers on loopback, as processes that a benchmark may disturb."""

import os
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from bucket import Bucket, free_port
from proxy import Proxy

DELAY = 0.030  # of a request to S3


def clean_environment() -> dict[str, str]:
    """Leaves out the user's own store, cluster and keys."""
    own = ("PCSWEEP_", "TEMPORAL_", "AWS_")
    return {name: value for name, value in os.environ.items() if not name.startswith(own)}


class Temporal:
    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.database = folder / "temporal.db"
        self.start()
        describe = ["temporal", "operator", "namespace", "describe", "-n", "default", "--address", self.address]
        while subprocess.run(describe, capture_output=True, check=False).returncode != 0:
            time.sleep(0.2)

    def start(self) -> None:
        command = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", str(self.port)]
        command += [
            f"--db-filename={self.database}",
            "--sqlite-pragma=journal_mode=wal",
            "--sqlite-pragma=synchronous=normal",
        ]
        for setting in [
            "frontend.enableServerVersionCheck=false",
            "matching.enableFairness=true",
            "matching.numTaskqueueReadPartitions=1",
            "matching.numTaskqueueWritePartitions=1",
        ]:
            command.append(f"--dynamic-config-value={setting}")
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


@dataclass(frozen=True)
class Setup:
    """How a worker is started."""

    program: str
    flags: tuple[str, ...]
    variables: dict[str, str]


class Worker:
    """Has its own way to S3, and a small disk for temporary files."""

    def __init__(self, folder: Path, temporal: Temporal, bucket: Bucket, setup: Setup) -> None:
        self.folder = folder
        self.disk = folder / "disk"
        self.disk.mkdir(parents=True)
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", self.disk], check=True)
        self.temporary = self.disk / "tmp"
        self.temporary.mkdir()
        self.proxy = Proxy(bucket.port, DELAY)
        self.variables = clean_environment() | bucket.settings(self.proxy.port)
        self.variables["TEMPORAL_ADDRESS"] = temporal.address
        self.variables["TMPDIR"] = str(self.temporary)
        self.variables["XDG_CACHE_HOME"] = str(folder / "cache")
        self.start(setup)

    def start(self, setup: Setup) -> None:
        command = [setup.program, "worker", *setup.flags]
        variables = self.variables | setup.variables
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, env=variables, stderr=log)

    def stop(self, how: signal.Signals) -> None:
        self.process.send_signal(how)
        self.process.wait()

    def close(self) -> None:
        self.stop(signal.SIGKILL)
        self.proxy.close()
        subprocess.run(["umount", "--lazy", self.disk], check=True)
