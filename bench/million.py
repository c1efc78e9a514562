"""Runs one sweep of very many tiny trials on separate workers with MinIO, and says what each process spends on a trial.

Usage: python bench/million.py [TRIALS ...]   (Linux; pcsweep, temporal and minio on PATH, PCSWEEP_DATA_DIR set)

Half-way through, it times `status`, `results` and the dashboard, while the workers go on.
It opens the dashboard again at the end.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

from bucket import new_bucket
from fleet import DELAY, Temporal, clean_environment
from measure import measure, peak_mib
from proxy import Proxy
from tiny import tiny_sweep

TOKEN = "a-token-for-this-benchmark"
RUN = "api/v1/sweeps/s/runs/latest/"
OTHER_PANELS = ["contents", "answer", "curves", "parallel", "figures", "timeline", "running"]


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class Cluster:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder = folder
        self.stack = stack
        bucket = stack.enter_context(new_bucket())
        temporal = Temporal(folder)
        stack.callback(temporal.kill)
        self.proxy = Proxy(bucket.port, DELAY)
        stack.callback(self.proxy.close)
        self.variables = clean_environment() | bucket.settings(self.proxy.port)
        self.variables["TEMPORAL_ADDRESS"] = temporal.address
        self.variables["PCSWEEP_DATA_DIR"] = os.environ["PCSWEEP_DATA_DIR"]
        self.variables["PCSWEEP_UI_TOKEN"] = TOKEN
        self.pids = {"Temporal": temporal.process.pid, "MinIO": bucket.pid}
        self.start("control worker", "worker", "--pool", "control")
        self.start("cpu worker 1", "worker", "--pool", "cpu", "--slots", "1")
        self.start("cpu worker 2", "worker", "--pool", "cpu", "--slots", "1")

    def start(self, name: str, *words: str) -> subprocess.Popen[str]:
        variables = self.variables | {"XDG_CACHE_HOME": str(self.folder / name)}
        process = subprocess.Popen(
            ["pcsweep", *words],
            cwd=self.folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        self.pids[name] = process.pid
        return process

    def ask(self, *words: str) -> tuple[float, str]:
        variables = self.variables | {"XDG_CACHE_HOME": str(self.folder / "user")}
        measured = measure(["pcsweep", *words], self.folder, variables)
        return measured.seconds, measured.output

    def await_trials(self, wanted: int) -> None:
        while json.loads(self.ask("status", "s", "--json")[1])["trials"]["computed"] < wanted:
            time.sleep(5)

    def await_end(self, every: float = 2) -> None:
        while (status := json.loads(self.ask("status", "s", "--json")[1])["status"]) == "running":
            time.sleep(every)
        if status != "completed":
            raise SystemExit(f"the sweep is {status}")


def time_panels(address: str, panels: list[str]) -> float:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    began = time.perf_counter()
    for panel in panels:
        direct.open(urllib.request.Request(address + RUN + panel, headers={"Authorization": f"Bearer {TOKEN}"})).read()
    return time.perf_counter() - began


def open_dashboard(cluster: Cluster, when: str) -> None:
    server = cluster.start("dashboard", "ui")
    del cluster.pids["dashboard"]
    assert server.stdout is not None
    address = server.stdout.readline().strip().partition("?")[0].partition("#")[0]
    leaderboard = time_panels(address, ["leaderboard"])
    others = time_panels(address, OTHER_PANELS)
    peak = peak_mib(server.pid)
    print(f"  dashboard {when}: leaderboard {leaderboard:.1f} s, other panels {others:.1f} s, peak {peak:.0f} MiB")
    server.kill()


def ask_in_mid_run(cluster: Cluster) -> None:
    for words in [("status", "s"), ("results", "s")]:
        print(f"  {words[0]} in mid-run: {cluster.ask(*words)[0]:.1f} s", flush=True)
    open_dashboard(cluster, "in mid-run")


def run(trials: int) -> None:
    print(f"{trials} trials", flush=True)
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        cluster = Cluster(Path(name), stack)
        (cluster.folder / "s.yaml").write_text(tiny_sweep(trials) + "keep_models: false\n")
        before = {name: processor_seconds(pid) for name, pid in cluster.pids.items()}
        began = time.perf_counter()
        cluster.ask("run", "s.yaml", "--detach")
        cluster.await_trials(trials // 2)
        ask_in_mid_run(cluster)
        cluster.await_end()
        seconds = time.perf_counter() - began
        print(f"  {seconds:.0f} s with the tables and the report: {1000 * seconds / trials:.2f} ms a trial")
        for name, pid in cluster.pids.items():
            spent = processor_seconds(pid) - before[name]
            print(f"  {name:<16}{1e6 * spent / trials:6.0f} µs of processor time a trial, peak {peak_mib(pid):.0f} MiB")
        print(f"  requests to S3: {dict(cluster.proxy.traffic.requests)}", flush=True)
        open_dashboard(cluster, "at the end")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", type=int, default=[100_000, 1_000_000], help="multiples of 1,000")
    for trials in parser.parse_args().trials:
        run(trials)


if __name__ == "__main__":
    main()
