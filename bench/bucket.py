"""Starts MinIO on loopback, with one empty bucket."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

from pyarrow import fs

NAME = "sweeps"
USER = "bench"
REGION = "us-east-1"

# The keys are given, so pyarrow's AWS library has no reason to look for a cloud's metadata service.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


class Bucket:
    def __init__(self, port: int, secret: str, pid: int) -> None:
        self.pid = pid  # of the server
        self.port = port
        self.secret = secret
        self.files = fs.S3FileSystem(
            access_key=USER,
            secret_key=secret,
            region=REGION,
            endpoint_override=f"http://127.0.0.1:{port}",
            allow_bucket_creation=True,
            allow_delayed_open=True,  # a small file then takes one request
        )
        self.files.create_dir(NAME)

    def settings(self, port: int) -> dict[str, str]:
        """The variables that make pcsweep use this bucket, through a proxy's port."""
        return {
            "PCSWEEP_STORE": f"s3://{NAME}",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": USER,
            "AWS_SECRET_ACCESS_KEY": self.secret,
        }

    def upload(self, store: Path) -> int:
        """Copies a store from a directory, and returns the number of its objects."""

        def put(path: Path) -> None:
            key = path.relative_to(store).as_posix()
            with self.files.open_output_stream(f"{NAME}/{key}", compression=None) as stream:
                stream.write(path.read_bytes())

        count = 0
        with ThreadPoolExecutor(8) as pool:
            for paths in batched(objects_in(store), 1000):
                count += len(list(pool.map(put, paths)))
        return count


def objects_in(store: Path) -> Iterator[Path]:
    """A directory store keeps its unfinished files under hidden names."""
    for folder, folders, names in store.walk():
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (folder / name for name in names if not name.startswith("."))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_ready(server: subprocess.Popen[bytes], port: int) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while server.poll() is None:
        try:
            direct.open(f"http://127.0.0.1:{port}/minio/health/cluster").close()
            return
        except OSError:
            time.sleep(0.1)
    raise SystemExit(f"MinIO ended with the status {server.returncode}")


@contextmanager
def new_bucket() -> Iterator[Bucket]:
    port = free_port()
    secret = secrets.token_hex(16)
    settings = {
        "MINIO_ROOT_USER": USER,
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
        "MINIO_SCANNER_SPEED": "slowest",  # its survey of a large bucket would take processor time from the trials
    }
    with tempfile.TemporaryDirectory() as folder:
        command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}"]
        command += ["--certs-dir", f"{folder}/certs", f"{folder}/data"]
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as server:
            try:
                await_ready(server, port)
                yield Bucket(port, secret, server.pid)
            finally:
                server.kill()
