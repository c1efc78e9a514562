"""Runs sweeps on eight workers through seeded faults, and compares their results with undisturbed runs.

Usage: unshare --user --map-root-user --mount python bench/faults.py PCSWEEP FIRST_RELEASE STAND_IN

It needs minio and temporal on PATH. FIRST_RELEASE is the program built from .ci/first-release, and STAND_IN
is the folder pcsweep-tools/standin-* that the GPU tests leave in the user's cache. The namespaces let it give
each worker a small disk. The seed fixes the faults' order, lengths and pauses, and timing decides what they hit.
"""

import argparse
import json
import os
import queue
import random
import subprocess
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bucket import new_bucket
from fleet import Setup, Temporal, Worker, clean_environment
from troubles import OF_A_SERVER, OF_A_WORKER, Cluster

WORKERS = 8
MOST_TROUBLED = 5  # workers at a time
HANG_SECONDS = 600
EPOCHS = 10  # of a program, each of half a second

# It resumes from its checkpoint, leaves a child in a session of its own, and notes each epoch that it spends.
PROGRAM = f"""set -e
setsid sleep 600 &
epoch=0
if [ -e "$PCSWEEP_CHECKPOINT/done" ]; then epoch=$(cat "$PCSWEEP_CHECKPOINT/done"); fi
while [ $epoch -lt {EPOCHS} ]; do
  epoch=$((epoch + 1))
  if [ -n "$DIARY" ]; then echo "$1" >>"$DIARY"; sleep 0.5; fi
  echo "{{\\"epoch\\": $epoch, \\"score\\": $(($1 * epoch)), \\"large\\": 1.7e308}}" >>"$PCSWEEP_METRICS"
  echo $epoch >"$PCSWEEP_CHECKPOINT/next"
  mv "$PCSWEEP_CHECKPOINT/next" "$PCSWEEP_CHECKPOINT/done"
done
"""

# One sweep of each kind is always running. Each has its number of seeds, and its file.
KINDS = {
    "programs": (48, "study: command\ncommand: [sh, train.sh, '{seed}']\nmetric: score\ngoal: max"),
    "réseaux": (
        2,
        "datasets: [{name: cœur, generate: ssin, rows: 4000, features: 200}]\n"
        "params: {components: 8, method: [pcsinit, pca-nn], epochs: [2, 100], learning_rate: [0.01, 0.001]}",
    ),
    "gpu": (1, "datasets: [{generate: ssin, rows: 100, features: 6}]\ndevice: cuda\nparams: {epochs: 3, freeze: 1}"),
}


class Options(argparse.Namespace):
    program: str
    first_release: str
    stand_in: str
    faults: int
    seed: int
    folder: Path | None


def is_timing(column: str) -> bool:
    return column.endswith("_seconds") or column in ("started_at", "finished_at", "worker")


@dataclass
class User:
    program: str
    folder: Path
    variables: dict[str, str]

    def call(self, *words: str) -> Any:
        command = [self.program, *words]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.variables,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(f"{words} ended with {done.returncode}:\n{done.stdout}\n{done.stderr[-3000:]}")
        return json.loads(done.stdout)

    def rows(self, name: str, table: str) -> list[dict[str, Any]]:
        """Returns a table without its timings."""
        rows = self.call("results", name, "--table", table, "--format", "json")
        return [{column: cell for column, cell in row.items() if not is_timing(column)} for row in rows]


@dataclass
class Sweep:
    name: str
    trials: int
    seconds: float


def keep_running(user: User, kind: str, enough: threading.Event) -> list[Sweep]:
    """Runs one sweep after another, each on new seeds."""
    seeds, body = KINDS[kind]
    sweeps: list[Sweep] = []
    while not enough.is_set():
        name = f"{kind}-{len(sweeps)}"
        first = seeds * len(sweeps)
        (user.folder / f"{name}.yaml").write_text(f"{body}\nseeds: {list(range(first, first + seeds))}\n")
        began = time.monotonic()
        trials = user.call("run", f"{name}.yaml", "--json")["trials"]
        if trials["computed"] != trials["total"]:
            raise RuntimeError(f"{name} counted {trials}")
        sweeps.append(Sweep(name, trials["total"], time.monotonic() - began))
    return sweeps


def shuffled_faults(count: int, rng: random.Random) -> list[str]:
    deck = [name for name, (_, _, share) in OF_A_SERVER.items() for _ in range(share * count // 1000)]
    of_a_worker = list(OF_A_WORKER)
    deck += [of_a_worker[i % len(of_a_worker)] for i in range(count - len(deck))]
    rng.shuffle(deck)
    return deck


def disturb(cluster: Cluster, deck: list[str], rng: random.Random, streams: list[Future[list[Sweep]]]) -> None:
    """Workers' faults overlap each other and the servers'. It gives up if a sweep has failed."""
    sound: queue.Queue[Worker] = queue.Queue()
    for worker in cluster.workers:
        sound.put(worker)
    room = threading.Semaphore(MOST_TROUBLED)

    def trouble(name: str, seconds: float) -> None:
        worker = sound.get()
        try:
            OF_A_WORKER[name](cluster, worker, seconds)
        finally:
            sound.put(worker)
            room.release()

    faults = []
    with ThreadPoolExecutor(MOST_TROUBLED) as pool:
        for name in deck:
            time.sleep(rng.uniform(0, 1))
            if any(stream.done() for stream in streams):
                break
            if name in OF_A_SERVER:
                cause, seconds, _ = OF_A_SERVER[name]
                cause(cluster, seconds)
            else:
                room.acquire()
                faults.append(pool.submit(trouble, name, rng.uniform(1, 7)))
    for fault in faults:
        fault.result()


def count_differences(user: User, calm: User, sweeps: list[Sweep]) -> Counter[str]:
    found = Counter(lost=0, doubled=0, changed=0)
    for sweep in sweeps:
        calm.call("run", f"{sweep.name}.yaml", "--json")
        got = Counter(row["trial_id"] for row in user.rows(sweep.name, "trials"))
        found["lost"] += len({row["trial_id"] for row in calm.rows(sweep.name, "trials")} - set(got))
        found["doubled"] += got.total() - len(got)
        tables = ["trials", "epochs"] if sweep.name.startswith("programs") else ["trials", "epochs", "predictions"]
        for table in tables:
            if user.rows(sweep.name, table) != calm.rows(sweep.name, table):
                print(f"  the table {table} of {sweep.name} differs")
                found["changed"] += 1
    return found


def start_cluster(options: Options, folder: Path, stack: ExitStack) -> tuple[Cluster, User]:
    bucket = stack.enter_context(new_bucket())
    temporal = Temporal(folder)
    stack.callback(temporal.kill)
    flags = (
        "--pool=control,cpu,gpu",
        "--device=cuda",
        "--slots=2",
        "--checkpoint-every=1s",
        "--allow-commands",
        "--pass-env=DIARY",
    )
    sound = Setup(options.program, flags, {"LD_LIBRARY_PATH": options.stand_in, "DIARY": str(folder / "diary")})
    workers = [
        stack.enter_context(closing(Worker(folder / f"worker-{i}", temporal, bucket, sound))) for i in range(WORKERS)
    ]
    variables = clean_environment() | bucket.settings(bucket.port) | {"TEMPORAL_ADDRESS": temporal.address}
    (folder / "train.sh").write_text(PROGRAM)
    return Cluster(temporal, workers, sound, options.first_release), User(options.program, folder, variables)


def describe(deck: list[str], seconds: float, sweeps: dict[str, list[Sweep]], spent_epochs: int) -> None:
    print(f"{len(deck):,} faults in {seconds:,.0f} s")
    for name, count in Counter(deck).most_common():
        print(f"  {count:4} {name}")
    for kind, ran in sweeps.items():
        trials = sum(sweep.trials for sweep in ran)
        longest = max(sweep.seconds for sweep in ran)
        print(f"{kind}: {len(ran)} sweeps with {trials:,} trials; the longest took {longest:.0f} s")
    needed = EPOCHS * sum(sweep.trials for sweep in sweeps["programs"])
    print(
        f"The programs began {spent_epochs:,} epochs where {needed:,} were needed: {spent_epochs / needed - 1:.1%} more"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ["program", "first_release", "stand_in"]:
        parser.add_argument(name, type=os.path.abspath)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="an empty folder in which the workers' logs stay")
    options = parser.parse_args(namespace=Options())
    rng = random.Random(options.seed)
    deck = shuffled_faults(options.faults, rng)

    with ExitStack() as stack:
        folder = (options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))).absolute()
        cluster, user = start_cluster(options, folder, stack)
        enough = threading.Event()
        began = time.monotonic()
        with ThreadPoolExecutor(len(KINDS)) as pool:
            streams = {kind: pool.submit(keep_running, user, kind, enough) for kind in KINDS}
            try:
                disturb(cluster, deck, rng, list(streams.values()))
            finally:
                enough.set()
        sweeps = {kind: stream.result() for kind, stream in streams.items()}
        describe(deck, time.monotonic() - began, sweeps, len((folder / "diary").read_text().split()))

        variables = {"PCSWEEP_STORE": str(folder / "calm"), "LD_LIBRARY_PATH": options.stand_in}
        calm = User(options.program, folder, clean_environment() | variables)
        found = count_differences(user, calm, [sweep for ran in sweeps.values() for sweep in ran])
        print("Beside undisturbed runs: " + ", ".join(f"{count} {what}" for what, count in found.items()))
        if found.total() > 0:
            raise SystemExit(1)


if __name__ == "__main__":
    main()
