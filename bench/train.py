"""Times pcsweep's training beside PyTorch's, in turn, on one thread each.

Usage: python bench/train.py [DATA ...] [--whole]   (Linux; pcsweep and go on PATH, PCSWEEP_DATA_DIR set)

Both sides train default pcsinit on the same splits, and score the test rows after every epoch. MNIST is timed per
unfrozen epoch. --whole times all of examples/paper-tabular.yaml instead.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any

import catalogue
import torch_peer
from measure import measure
from pyarrow import ipc
from torch_peer import Settings, Split

ROOT = Path(__file__).resolve().parent.parent
STACK = 10
# The speed-ups to reach over PyTorch, with one model at a time and stacked.
REQUIRED = {
    "heart": (12, 2),
    "ionosphere": (12, 2),
    "htad": (8, 2),
    "parkinson": (2, 1.6),
    "micromass": (2, 1.5),
    "mnist": (2, None),
}


def peak_gflops() -> float:
    command = ["go", "test", "./pcacore/internal/kernel", "-run", "xxx", "-bench", "Peak"]
    command += ["-count", "20", "-benchtime", "0.2s"]  # the best of many, since neighbours slow a shared core
    rates = re.findall(r"([\d.]+) GFLOP/s", measure(command, ROOT).output)
    if not rates:
        raise SystemExit(f"`{' '.join(command)}` reported no GFLOP/s; give the core's peak with --peak")
    return max(map(float, rates))


def results(folder: Path, table: str) -> Any:
    command = ["pcsweep", "results", "s", "--table", table, "--format", "arrow", "-o", "out.arrow"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return ipc.open_file((folder / "out.arrow").read_bytes()).read_all().to_pylist()


def held_out(predictions: Any, trial: Any, table: catalogue.Table) -> list[int]:
    return [table.test_from + p["row"] for p in predictions if p["trial_id"] == trial["trial_id"]]


def useful_flops(trial: Any, table: catalogue.Table, settings: Settings) -> float:
    """Counts the products that the method cannot do without: forward, backward, weight gradients and scoring."""
    r, n, tested = trial["r"], trial["train_rows"], trial["test_rows"]
    first, upper = table.rows.shape[1] * r, r * (torch_peer.HIDDEN_LAYERS * r + int(table.labels.max()) + 1)
    frozen = settings.frozen_epochs
    total = (settings.epochs - frozen) * (first * (2 * n + tested) + upper * (3 * n + tested))
    if frozen:  # the first layer is applied once, and the second needs no input gradient
        total += first * (n + tested) + frozen * (upper * (3 * n + tested) - r * r * n)
    return 2 * float(total)


def verdict(reached: bool) -> str:
    return "met" if reached else "MISSED"


def compare(folder: Path, name: str, args: argparse.Namespace) -> None:
    alone, stacked = REQUIRED[name]
    settings, count, unit, per = Settings(epochs=args.epochs, device=args.torch_device), args.trials, "a trial", 1
    if name == "mnist":
        settings = Settings(epochs=args.mnist_epochs, freeze=0, device=args.torch_device)
        count, unit, per = 1, "an unfrozen epoch", args.mnist_epochs
    params = {"method": "pcsinit", "epochs": settings.epochs, "freeze": settings.freeze}
    (folder / "s.yaml").write_text(json.dumps({"datasets": [name], "seeds": count, "params": params}))
    measure(["pcsweep", "run", "s.yaml", "--slots", "1"], folder)
    trials, predictions, table = results(folder, "trials"), results(folder, "predictions"), catalogue.read(name)
    ours = mean(trial["train_seconds"] + trial["eval_seconds"] for trial in trials)
    rate = mean(useful_flops(trial, table, settings) for trial in trials) / ours / 1e9

    splits = [Split(table, held_out(predictions, trial, table)) for trial in trials]
    if (widths := [split.r for split in splits]) != [trial["r"] for trial in trials]:
        raise SystemExit(f"{name}: PyTorch finds r = {widths}, and pcsweep {[trial['r'] for trial in trials]}")
    share = f"{rate:.1f} GFLOP/s, {rate / args.peak:.0%} of peak"
    if name == "mnist":
        share += f" (75% required: {verdict(rate >= 0.75 * args.peak)})"
    print(f"{name}: {table.rows.shape[0]} × {table.rows.shape[1]}, mean r {mean(widths):.1f}, {count} trials")

    def show(who: str, seconds: float, accuracy: float, remark: str) -> None:
        print(f"  {who:<24}{seconds / per:8.4f} s {unit}, test accuracy {accuracy:.3f}; {remark}", flush=True)

    def show_peer(who: str, runs: list[torch_peer.Timed], required: float) -> None:
        seconds = mean(run.seconds for run in runs)
        remark = f"speed-up {seconds / ours:.2f}× ({required}× required: {verdict(seconds >= required * ours)})"
        show(who, seconds, mean(run.accuracy for run in runs), remark)

    show("pcsweep", ours, mean(trial["test_accuracy"] for trial in trials), share)
    show_peer("PyTorch, one at a time", [torch_peer.run([s], settings, seed) for seed, s in enumerate(splits)], alone)
    if args.compile:
        compiled = replace(settings, compiled=True)
        show_peer("PyTorch, compiled", [torch_peer.run([s], compiled, seed) for seed, s in enumerate(splits)], alone)
    if stacked:
        show_peer(f"PyTorch, {STACK} stacked", [torch_peer.run((splits * STACK)[:STACK], settings)], stacked)


def peer_sweep(folder: Path, args: argparse.Namespace) -> tuple[float, float]:
    """Returns PyTorch's time for the sweep stored in the folder, with one model at a time and with seeds stacked."""
    trials, predictions = results(folder, "trials"), results(folder, "predictions")
    total_alone = total_stacked = 0.0
    for name in args.data:
        table, own = catalogue.read(name), [trial for trial in trials if trial["dataset"] == name]
        tests = [held_out(predictions, trial, table) for trial in own if trial["method"] == "pcsinit"]
        began = time.process_time()
        splits = [Split(table, rows) for rows in tests]
        alone = stacked = time.process_time() - began
        typical = sorted(splits, key=lambda split: split.r)[len(splits) // 2]
        for method in torch_peer.METHODS:
            settings = Settings(method, args.epochs, device=args.torch_device)
            one, stack = torch_peer.run([typical], settings), torch_peer.run(splits, settings)
            alone += len(splits) * (one.setup_seconds + one.seconds)
            stacked += len(splits) * (stack.setup_seconds + stack.seconds)
            ours = mean(trial["test_accuracy"] for trial in own if trial["method"] == method)
            print(f"  {name}, {method}: test accuracy {ours:.3f}, and {stack.accuracy:.3f} in PyTorch's stack")
        print(f"  {name}: PyTorch takes {alone:.1f} s one at a time, {stacked:.1f} s stacked", flush=True)
        total_alone, total_stacked = total_alone + alone, total_stacked + stacked
    return total_alone, total_stacked


def whole(folder: Path, args: argparse.Namespace) -> None:
    sweep = (ROOT / "examples/paper-tabular.yaml").read_text()
    for key, value in {"name": "s", "datasets": args.data, "seeds": args.trials, "epochs": args.epochs}.items():
        sweep = re.sub(rf"(?m)^( *{key}): .*", rf"\1: {json.dumps(value)}", sweep)
    (folder / "s.yaml").write_text(sweep)
    one = measure(["pcsweep", "run", "s.yaml", "--json", "--slots", "1", "--home", "other"], folder)
    two, stored = (measure(["pcsweep", "run", "s.yaml", "--json", "--slots", "2"], folder) for _ in range(2))
    gain = one.seconds / two.seconds
    print(f"pcsweep, {json.loads(two.output)['trials']['computed']} trials, with PCA, Temporal and the report")
    print(f"  one slot:  {one.seconds:.1f} s, {one.cpu_seconds:.1f} s of processor time")
    print(f"  two slots: {two.seconds:.1f} s, {two.cpu_seconds:.1f} s of processor time")
    print(f"  two slots are {gain:.2f}× as fast (1.8× required: {verdict(gain >= 1.8)})")
    print(f"  once stored: {stored.seconds:.2f} s (under 3 s required: {verdict(stored.seconds < 3)})")
    print("PyTorch, with PCA, and without starting Python, reading files or analysing results", flush=True)
    ways = ["one at a time (each configuration's seed of median r, scaled)", "stacked (every trial timed)"]
    for way, seconds in zip(ways, peer_sweep(folder, args), strict=True):
        share = two.cpu_seconds / seconds
        print(f"  {way}: {seconds:.1f} s; pcsweep takes {share:.0%} (at most 40% required: {verdict(share <= 0.4)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", help=f"any of {', '.join(REQUIRED)} (default: all)")
    parser.add_argument("--trials", type=int, default=10, help="seeds of each configuration; MNIST has one")
    parser.add_argument("--epochs", type=int, default=200)
    parser.add_argument("--mnist-epochs", type=int, default=3)
    parser.add_argument("--peak", type=float, help="the core's FMA peak in GFLOP/s (default: measure it)")
    parser.add_argument("--torch-device", default="cpu", help="PyTorch's device; on a GPU its times are wall times")
    parser.add_argument("--compile", action="store_true", help="also time torch.compile, which needs a C++ compiler")
    parser.add_argument("--whole", action="store_true", help="time the whole command on the tabular study")
    args = parser.parse_args()
    if unknown := set(args.data) - set(REQUIRED):
        parser.error(f"unknown data sets {sorted(unknown)}; choose among {', '.join(REQUIRED)}")
    if min(args.trials, args.epochs, args.mnist_epochs) < 1:
        parser.error("trials and epochs must be at least 1")
    torch_peer.use_one_thread()
    if args.whole:
        args.data = args.data or [name for name in REQUIRED if name != "mnist"]
        with tempfile.TemporaryDirectory() as folder:
            whole(Path(folder), args)
        return
    args.peak = args.peak or peak_gflops()
    print(f"FMA peak of one core: {args.peak:.1f} GFLOP/s")
    for name in args.data or REQUIRED:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(folder), name, args)


if __name__ == "__main__":
    main()
