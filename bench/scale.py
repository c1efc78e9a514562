"""Measures what a trial costs beyond its training, beside Optuna with empty trials.

Usage: python bench/scale.py [SEEDS ...]   (Linux; pcsweep and temporal on PATH, PCSWEEP_DATA_DIR set)

Each seed is 1,000 one-epoch Heart trials. `slots` in place of a number measures how busy
one-second trials keep the slots, and `optuna` the peer. The default is all of them.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from typing import Any

import optuna
from measure import measure
from tiny import tiny_sweep


def ask_temporal(folder: Path, *words: str) -> Any:
    """Asks the server of a home whose sweep has ended."""
    with subprocess.Popen(["pcsweep", "up"], cwd=folder, stderr=subprocess.PIPE, text=True) as up:
        assert up.stderr is not None
        address = up.stderr.readline().split()[-1]
        time.sleep(2)  # for the last workflows to be listed as closed
        answer = subprocess.check_output(["temporal", "workflow", *words, "--address", address, "--output", "json"])
        up.terminate()
    return json.loads(answer)


def longest_history(folder: Path) -> int:
    return max(int(workflow["historyLength"]) for workflow in ask_temporal(folder, "list"))


def scale(folder: Path, seeds: int) -> None:
    (folder / "s.yaml").write_text(tiny_sweep(1000 * seeds))
    m = measure(["pcsweep", "run", "s.yaml", "--json"], folder)
    trials = json.loads(m.output)["trials"]["computed"]
    print(
        f"pcsweep, {trials} trials: {m.seconds:.1f} s, {1000 * m.seconds / trials:.2f} ms a trial, "
        f"peak {m.peak_mib:.0f} MiB, longest history {longest_history(folder)} events"
    )


def slots(folder: Path) -> None:
    """A slot is busy from the start of an activity to its end, as the server records them."""
    cores = len(os.sched_getaffinity(0))
    trials = 40 * cores
    (folder / "s.yaml").write_text(f"datasets: [heart]\nseeds: {trials}\nparams: {{method: pcsinit, epochs: 11000}}")
    m = measure(["pcsweep", "run", "s.yaml", "--json"], folder)
    events = ask_temporal(folder, "show", "-w", f"default/s/{json.loads(m.output)['run']}/heart")["events"]
    at = {event["eventId"]: datetime.fromisoformat(event["eventTime"]).timestamp() for event in events}
    ends = [(event["eventId"], event.get("activityTaskCompletedEventAttributes")) for event in events]
    busy = sum(at[end] - at[done["startedEventId"]] for end, done in ends if done)
    span = max(at.values()) - min(at.values())
    print(
        f"pcsweep, {trials} trials of {busy / trials:.2f} s: slots busy for {busy / cores / span:.1%} of the "
        f"training, and {busy / cores / m.seconds:.1%} of the command"
    )


def peer(folder: Path) -> None:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    journal = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(folder / "journal")))
    for name, storage, trials in [("journal file", journal, 1000), ("SQLite", f"sqlite:///{folder}/optuna.db", 300)]:
        study = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler(0))
        began = time.perf_counter()
        study.optimize(lambda trial: trial.suggest_float("a", 0, 1) + trial.suggest_float("b", 0, 1), n_trials=trials)
        print(f"Optuna, {name}, {trials} empty trials: {1000 * (time.perf_counter() - began) / trials:.2f} ms a trial")


def main() -> None:
    for what in sys.argv[1:] or ["1", "10", "100", "slots", "optuna"]:
        with tempfile.TemporaryDirectory() as name:
            if what == "slots":
                slots(Path(name))
            elif what == "optuna":
                peer(Path(name))
            else:
                scale(Path(name), int(what))
        sys.stdout.flush()


if __name__ == "__main__":
    main()
