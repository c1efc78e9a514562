"""Measures what the store costs, on a local disk and on a distant S3, for several builds side by side.

Usage: python bench/store.py PCSWEEP [PCSWEEP ...] [--parts PART ...]   (Linux; minio on PATH, PCSWEEP_DATA_DIR set)

  sweep    600 Heart trials, locally and on S3; and on S3 again, once they are stored
  status   the requests of `status` and `list`, for a small and a large run that is running, killed or ended
  crowded  a small sweep in an empty store, and in one that holds many trials on the same data
  tiny     the time a trial and the peak memory of many tiny trials, locally

Times are of whole commands, each with an empty cache: the median of some rounds, and their range.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bucket import Bucket, new_bucket
from measure import Measured, measure
from proxy import Proxy, Traffic
from tiny import tiny_sweep

METHODS = 6  # of a sweep that names none
FILL_TRIALS = 100_000  # in each of the sweeps that fill a store


class Options(argparse.Namespace):
    builds: list[str]
    parts: list[str]
    milliseconds: float
    rounds: int
    seeds: int
    trials: int
    others: int


@dataclass
class Remote:
    """A bucket, and its delay in seconds."""

    bucket: Bucket
    delay: float


Store = Path | Remote


@dataclass
class Sample:
    measured: Measured
    traffic: Traffic = field(default_factory=Traffic)
    proxy_seconds: float = 0

    def printed(self) -> Any:
        return json.loads(self.measured.output)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def environment(cache: Path, settings: dict[str, str]) -> dict[str, str]:
    """Leaves out the user's own store, cluster and keys."""
    own = ("PCSWEEP_", "TEMPORAL_", "AWS_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    return kept | settings | {"PCSWEEP_DATA_DIR": os.environ["PCSWEEP_DATA_DIR"], "XDG_CACHE_HOME": str(cache)}


def call(build: str, words: list[str], folder: Path, store: Store) -> Sample:
    """Runs a command with --json. A proxy of its own counts its requests, and no other command's."""
    command = [build, *words, "--json"]
    with scratch() as cache:
        if isinstance(store, Path):
            return Sample(measure(command, folder, environment(cache, {"PCSWEEP_STORE": str(store)})))
        with closing(Proxy(store.bucket.port, store.delay)) as proxy:
            began = time.process_time()
            measured = measure(command, folder, environment(cache, store.bucket.settings(proxy.port)))
            return Sample(measured, proxy.traffic, time.process_time() - began)


def run(build: str, sweep: str, store: Store, computed: int) -> Sample:
    """Runs a sweep in a new home, and makes sure that it did the work which the figures claim."""
    with scratch() as folder:
        (folder / "s.yaml").write_text(sweep)
        sample = call(build, ["run", "s.yaml"], folder, store)
    if sample.printed()["trials"]["computed"] != computed:
        raise SystemExit(f"{build} should have computed {computed} trials, and printed {sample.measured.output}")
    return sample


def median_seconds(samples: list[Sample]) -> float:
    return statistics.median(sample.measured.seconds for sample in samples)


def median_traffic(samples: list[Sample]) -> Traffic:
    ordered = sorted((sample.traffic for sample in samples), key=lambda traffic: traffic.requests.total())
    return ordered[len(ordered) // 2]


def describe_time(samples: list[Sample]) -> str:
    seconds = [sample.measured.seconds for sample in samples]
    return f"{median_seconds(samples):.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def describe_requests(traffic: Traffic) -> str:
    methods = ", ".join(f"{count:,} {method}" for method, count in sorted(traffic.requests.items()))
    return f"{traffic.requests.total():,} requests ({methods})"


def describe_downloads(traffic: Traffic) -> str:
    folders = ", ".join(f"{folder} {size / 1024:,.0f}" for folder, size in traffic.downloaded.most_common())
    return f"{traffic.downloaded.total() / 1024:,.0f} KiB downloaded ({folders})"


def sweep_part(options: Options) -> None:
    sweep = f"datasets: [heart]\nseeds: {options.seeds}\n"
    trials = METHODS * options.seeds
    samples: dict[tuple[str, str], list[Sample]] = defaultdict(list)
    # The builds take turns, so that a slow minute of the machine is not one build's.
    for _ in range(options.rounds):
        for build in options.builds:
            with scratch() as directory:
                samples[build, "local"].append(run(build, sweep, directory, trials))
            with new_bucket() as bucket:
                remote = Remote(bucket, options.milliseconds / 1000)
                samples[build, "S3"].append(run(build, sweep, remote, trials))
                samples[build, "stored"].append(run(build, sweep, remote, 0))

    for build in options.builds:
        local, fresh, stored = (samples[build, case] for case in ["local", "S3", "stored"])
        ratio = median_seconds(fresh) / median_seconds(local)
        traffic = median_traffic(fresh)
        print(f"{build}, {trials:,} Heart trials")
        print(f"  local: {describe_time(local)}")
        print(f"  S3 at {options.milliseconds:g} ms: {describe_time(fresh)}, {ratio:.2f} times the local time")
        print(f"    {describe_requests(traffic)}, {traffic.requests.total() / trials:.2f} a trial")
        print(f"    the proxy took at most {max(sample.proxy_seconds for sample in fresh):.2f} s of processor time")
        print(f"  S3, already stored: {describe_time(stored)}")
        print(f"    {describe_requests(median_traffic(stored))}")
        print(f"    {describe_downloads(median_traffic(stored))}")


@contextmanager
def stalled_run(build: str, folder: Path, bucket: Bucket) -> Iterator[None]:
    """Keeps a run going with all its trials finished, by holding up its table of trials. Then kills it."""
    with scratch() as cache, closing(Proxy(bucket.port, 0, hold="trials.arrow")) as proxy:
        env = environment(cache, bucket.settings(proxy.port))
        quiet = subprocess.DEVNULL
        with subprocess.Popen([build, "run", "s.yaml"], cwd=folder, env=env, stdout=quiet, stderr=quiet) as running:
            try:
                while not proxy.holding.wait(0.5):
                    if running.poll() is not None:
                        raise SystemExit(f"{build} ended with the status {running.returncode} before its tables")
                yield
            finally:
                running.kill()


def print_status_requests(build: str, folder: Path, remote: Remote, state: str, status: str) -> None:
    for words in [["status", "s"], ["list"]]:
        sample = call(build, words, folder, remote)
        seen = sample.printed()[0] if words == ["list"] else sample.printed()
        if seen["status"] != status:
            raise SystemExit(f"{build} should call a {state} run {status}, and printed {sample.measured.output}")
        finished = seen["trials"]["computed"] + seen["trials"]["reused"]
        print(
            f"  {state}, {words[0]}: {describe_requests(sample.traffic)}, "
            f"{sample.traffic.downloaded.total() / 1024:,.0f} KiB; it counts {finished:,} trials"
        )


def status_part(options: Options) -> None:
    for build in options.builds:
        for trials in [100, options.trials]:
            print(f"{build}, a run of {trials:,} tiny trials")
            with new_bucket() as bucket, scratch() as folder:
                remote = Remote(bucket, 0)  # only requests are counted here
                (folder / "s.yaml").write_text(tiny_sweep(trials))
                with stalled_run(build, folder, bucket):
                    print_status_requests(build, folder, remote, "running", "running")
                print_status_requests(build, folder, remote, "killed", "interrupted")
                call(build, ["run", "s.yaml"], folder, remote)
                print_status_requests(build, folder, remote, "ended", "completed")


def fill(build: str, directory: Path, trials: int) -> None:
    """The seeds are far from the small sweep's, so that it finds no decomposition to reuse."""
    for done in range(0, trials, FILL_TRIALS):
        count = min(FILL_TRIALS, trials - done)
        sweep = f"name: fill-{done}\nkeep_models: false\n" + tiny_sweep(count, first_seed=1_000_000 + done)
        run(build, sweep, directory, count)


def crowded_case(options: Options, build: str) -> None:
    """The others are on the same data, which is the worst case: they share the sweep's part of the index."""
    delay = options.milliseconds / 1000
    samples: dict[str, list[Sample]] = defaultdict(list)
    with scratch() as directory, new_bucket() as bucket:
        fill(build, directory, options.others)
        print(f"  the store has {bucket.upload(directory):,} objects")
        os.sync()  # or the disk would still be busy with them
        for i in range(options.rounds):
            # Each round has its own seeds, since the crowded stores keep the last one's trials.
            sweep = f"datasets: [heart]\nseeds: [{2 * i}, {2 * i + 1}]\n"
            trials = 2 * METHODS
            with scratch() as empty:
                samples["local, empty"].append(run(build, sweep, empty, trials))
            samples["local, crowded"].append(run(build, sweep, directory, trials))
            with new_bucket() as empty_bucket:
                samples["S3, empty"].append(run(build, sweep, Remote(empty_bucket, delay), trials))
            samples["S3, crowded"].append(run(build, sweep, Remote(bucket, delay), trials))

    for case, taken in samples.items():
        print(f"  {case}: {describe_time(taken)}")
        if case.startswith("S3"):
            print(f"    {describe_requests(median_traffic(taken))}")
            print(f"    {describe_downloads(median_traffic(taken))}")


def crowded_part(options: Options) -> None:
    for build in options.builds:
        print(f"{build}, {2 * METHODS} Heart trials beside {options.others:,} others on Heart")
        crowded_case(options, build)


def tiny_part(options: Options) -> None:
    samples: dict[str, list[Sample]] = defaultdict(list)
    for _ in range(options.rounds):
        for build in options.builds:
            with scratch() as directory:
                samples[build].append(run(build, tiny_sweep(options.trials), directory, options.trials))

    for build, taken in samples.items():
        milliseconds = 1000 * median_seconds(taken) / options.trials
        peak = max(sample.measured.peak_mib for sample in taken)
        print(f"{build}, {options.trials:,} tiny trials")
        print(f"  local: {describe_time(taken)}, {milliseconds:.2f} ms a trial, peak {peak:.0f} MiB")


PARTS = {"sweep": sweep_part, "status": status_part, "crowded": crowded_part, "tiny": tiny_part}


def program(name: str) -> str:
    """Commands run in other folders, so a relative path would not do."""
    path = shutil.which(name)
    if path is None:
        raise argparse.ArgumentTypeError(f"{name} is no program")
    return os.path.abspath(path)


def thousands(text: str) -> int:
    if int(text) < 1000 or int(text) % 1000:
        raise argparse.ArgumentTypeError("give a multiple of 1000")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=program, metavar="PCSWEEP")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--milliseconds", type=float, default=30, help="the delay of a request (default 30)")
    parser.add_argument("--rounds", type=int, default=3, help="how often each time is taken (default 3)")
    parser.add_argument("--seeds", type=int, default=100, help="for sweep; each is six trials (default 100)")
    parser.add_argument("--trials", type=thousands, default=100_000, help="for status and tiny (default 100000)")
    parser.add_argument("--others", type=thousands, default=1_000_000, help="for crowded (default 1000000)")
    options = parser.parse_args(namespace=Options())
    if "PCSWEEP_DATA_DIR" not in os.environ:
        parser.error("set PCSWEEP_DATA_DIR to the folder of the catalogue's files")
    os.environ["PCSWEEP_DATA_DIR"] = os.path.abspath(os.environ["PCSWEEP_DATA_DIR"])
    for part in options.parts:
        PARTS[part](options)
        sys.stdout.flush()


if __name__ == "__main__":
    main()
