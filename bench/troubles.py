"""The kinds of fault that bench/faults.py causes. Each lasts for some seconds, and is then mended."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from fleet import Setup, Temporal, Worker


@dataclass
class Cluster:
    temporal: Temporal
    workers: list[Worker]
    sound: Setup
    first_release: str


def kill(cluster: Cluster, worker: Worker, seconds: float) -> None:
    worker.stop(signal.SIGKILL)
    time.sleep(seconds / 2)
    worker.start(cluster.sound)


def drain(cluster: Cluster, worker: Worker, seconds: float) -> None:
    worker.stop(signal.SIGTERM)
    time.sleep(seconds / 2)
    worker.start(cluster.sound)


def freeze(cluster: Cluster, worker: Worker, seconds: float) -> None:
    worker.process.send_signal(signal.SIGSTOP)
    time.sleep(2 * seconds)  # often past the heartbeat's timeout
    worker.process.send_signal(signal.SIGCONT)


def run_unfit(cluster: Cluster, worker: Worker, seconds: float, setup: Setup) -> None:
    worker.stop(signal.SIGTERM)
    worker.start(setup)
    time.sleep(seconds)
    worker.stop(signal.SIGTERM)
    worker.start(cluster.sound)


def little_memory(cluster: Cluster, worker: Worker, seconds: float) -> None:
    run_unfit(cluster, worker, seconds, replace(cluster.sound, flags=(*cluster.sound.flags, "--memory=2MiB")))


def no_commands(cluster: Cluster, worker: Worker, seconds: float) -> None:
    run_unfit(cluster, worker, seconds, replace(cluster.sound, flags=(*cluster.sound.flags, "--allow-commands=false")))


def old_version(cluster: Cluster, worker: Worker, seconds: float) -> None:
    run_unfit(cluster, worker, seconds, replace(cluster.sound, program=cluster.first_release))


def lost_gpu(cluster: Cluster, worker: Worker, seconds: float) -> None:
    variables = cluster.sound.variables | {"STANDIN_failing_launch": "1"}
    run_unfit(cluster, worker, seconds, replace(cluster.sound, variables=variables))


def missing_tmpdir(cluster: Cluster, worker: Worker, seconds: float) -> None:
    moved = worker.temporary.rename(worker.disk / "moved")
    time.sleep(seconds)
    moved.rename(worker.temporary)


def full_disk(cluster: Cluster, worker: Worker, seconds: float) -> None:
    filler = worker.disk / "filler"
    with suppress(OSError):  # there is no room for all of it
        filler.write_bytes(bytes(32 << 20))
    time.sleep(seconds)
    filler.unlink()


def expired_keys(cluster: Cluster, worker: Worker, seconds: float) -> None:
    worker.proxy.keys_expired = True
    time.sleep(seconds)
    worker.proxy.keys_expired = False


def stalled_answer(cluster: Cluster, worker: Worker, seconds: float) -> None:
    worker.proxy.stalls += 1


def store_away(cluster: Cluster, seconds: float) -> None:
    for worker in cluster.workers:
        worker.proxy.cut = True
    time.sleep(seconds)
    for worker in cluster.workers:
        worker.proxy.cut = False


def stall_temporal(cluster: Cluster, seconds: float) -> None:
    cluster.temporal.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    cluster.temporal.process.send_signal(signal.SIGCONT)


def restart_temporal(cluster: Cluster, seconds: float) -> None:
    cluster.temporal.kill()
    time.sleep(seconds)
    cluster.temporal.start()


OF_A_WORKER: dict[str, Callable[[Cluster, Worker, float], None]] = {
    "a worker is killed": kill,
    "a worker is drained": drain,
    "a worker is frozen": freeze,
    "a worker has 2 MiB": little_memory,
    "a worker allows no commands": no_commands,
    "a worker is of the first release": old_version,
    "a worker's GPU fails": lost_gpu,
    "a worker's TMPDIR is missing": missing_tmpdir,
    "a worker's disk is full": full_disk,
    "a worker's keys have expired": expired_keys,
    "an answer of S3 stalls in mid-body": stalled_answer,
}

# These stop everyone, so they are rarer. Each has its seconds, and its count among 1,000 faults.
OF_A_SERVER: dict[str, tuple[Callable[[Cluster, float], None], float, int]] = {
    "S3 is away for 3 s": (store_away, 3, 20),
    "Temporal stalls for 3 s": (stall_temporal, 3, 25),
    "Temporal is killed for 3 s": (restart_temporal, 3, 8),
    "Temporal stalls for a minute": (stall_temporal, 60, 1),
    "S3 is away for a minute": (store_away, 60, 1),
}
