"""Times the CUDA back end beside PyTorch on the same card. bench/gpu.sh runs it.

Both sides train default pcsinit and score the test rows after every epoch, with PCA done beforehand. Times are wall
times of training and scoring. pcsweep's whole time also has its inputs, predictions and conditioning.
"""

import argparse
import re
import subprocess
from statistics import mean

import catalogue
import numpy as np
import torch
import torch_graphs
import torch_peer
from torch_peer import Settings, Split

# Trials, epochs and frozen epochs.
CASES = {"heart": (1000, 200, 30), "parkinson": (200, 200, 30), "mnist": (1, 3, 0)}
AIM_ALONE, AIM_STACKED = 20, 2
AIM_GRAPHS = {"heart": 5, "parkinson": 2, "mnist": 2}


def ours(binary: str, name: str, trials: int, settings: Settings) -> dict[str, float]:
    params = f"method: pcsinit, epochs: {settings.epochs}, freeze: {settings.freeze}"
    command = [binary, "-test.run=xxx", "-test.bench=GPU", "-test.benchtime=1x"]
    command += [f"-gpu.data={name}", f"-gpu.trials={trials}", f"-gpu.params={params}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    device = re.search(r"device: (.*)", done.stdout)
    if done.returncode != 0 or not device:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    print(f"{name}: {trials} trials of {settings.epochs} epochs on {device[1]}")
    return {unit: float(value) for value, unit in re.findall(r"(\S+) (s/trial|s/whole-trial|accuracy)", done.stdout)}


def split(table: catalogue.Table, seed: int) -> Split:
    rows = len(table.rows)
    if table.test_from:
        return Split(table, list(range(table.test_from, rows)))
    return Split(table, np.random.default_rng(seed).permutation(rows)[: round(0.3 * rows)].tolist())


def compare(binary: str, name: str, trials: int, settings: Settings) -> None:
    got = ours(binary, name, trials, settings)
    seconds, whole = got["s/trial"], got["s/whole-trial"]
    print(f"  {'pcsweep':<24}{seconds:9.5f} s a trial, test accuracy {got['accuracy']:.3f}; {whole:.5f} s in all")

    def show(who: str, runs: list[torch_peer.Timed], aim: float) -> None:
        peer, accuracy = mean(run.seconds for run in runs), mean(run.accuracy for run in runs)
        gain = f"speed-up {peer / seconds:.1f}× (aim {aim}×: {'met' if peer >= aim * seconds else 'MISSED'})"
        print(f"  {'PyTorch, ' + who:<24}{peer:9.5f} s a trial, test accuracy {accuracy:.3f}; {gain}", flush=True)

    table = catalogue.read(name)
    splits = [split(table, seed) for seed in range(min(trials, 10))]
    show("one at a time", [torch_peer.run([s], settings) for s in splits[:2]], AIM_ALONE)
    for stack in sorted({len(splits), trials} - {1}):
        show(f"{stack} stacked", [torch_peer.run((splits * stack)[:stack], settings)], AIM_STACKED)
    show("CUDA graphs", [torch_graphs.run((splits * trials)[:trials], settings)], AIM_GRAPHS[name])
    torch.cuda.empty_cache()  # for pcsweep's next turn


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the tests of internal/study/mlp/runner")
    parser.add_argument("--data", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--trials", type=int, default=1000, help="at most this many")
    parser.add_argument("--epochs", type=int, default=200, help="at most this many")
    parser.add_argument("--torch-device", default="cuda")
    args = parser.parse_args()
    for name in args.data:
        trials, epochs, freeze = CASES[name]
        settings = Settings(epochs=min(epochs, args.epochs), freeze=freeze, device=args.torch_device)
        compare(args.binary, name, min(trials, args.trials), settings)


if __name__ == "__main__":
    main()
