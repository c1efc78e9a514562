"""Times Kernel SHAP on Heart beside the shap package, in CPU time on one thread.

Usage: python bench/shap_speed.py [--rows N] [--background N] [--coalitions N]   (needs go and PCSWEEP_DATA_DIR)

Both sides explain one trained pcsinit network on the same test rows, background and budget. shap gets a float32 model
in NumPy and in PyTorch, whose first two layers are multiplied into one, and the faster counts. Its l1_reg is off.
"""

import os

# NumPy's libraries read these as they load.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1", VECLIB_MAXIMUM_THREADS="1")

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import catalogue
import numpy as np
import shap
import torch
import torch_peer
from numpy.typing import NDArray

Rows = NDArray[np.float32]
Values = NDArray[np.float64]  # by row, class and feature
Model = Callable[[Rows], Rows]
REQUIRED, ROUNDS = 3, 3
# The sides draw different coalitions, so each is held against a run of ours with this many times the budget.
LARGER = 64


@dataclass(frozen=True)
class Task:
    first: Rows  # inputs × outputs, as are the others
    layers: list[tuple[Rows, Rows]]
    background: Rows
    rows: Rows
    coalitions: int
    seed: int = 0


def trained(args: argparse.Namespace) -> Task:
    table = catalogue.read("heart")
    order = np.random.default_rng(0).permutation(len(table.rows))
    split = torch_peer.Split(table, order[: round(0.3 * len(order))].tolist())
    torch.manual_seed(0)
    model = torch_peer.Models([split], torch_peer.Settings())
    print(f"Heart: r = {split.r}, test accuracy {model.train():.3f}")
    layers = [(weights.detach().numpy(), bias.detach().numpy()[0]) for weights, bias in model.layers]
    x = model.x.numpy()
    background = np.random.default_rng(1).permutation(x[: split.n])[: args.background]
    return Task(model.first.detach().numpy(), layers, background, x[split.n :][: args.rows], args.coalitions)


def models(task: Task) -> dict[str, Model]:
    layers = [(task.first @ task.layers[0][0], task.layers[0][1]), *task.layers[1:]]
    tensors = [(torch.from_numpy(weights), torch.from_numpy(bias)) for weights, bias in layers]
    chunk = 1024  # rows that stay in the cache from layer to layer

    def in_numpy(h: Rows) -> Rows:
        for i, (weights, bias) in enumerate(layers):
            h = (np.maximum(h, 0, out=h) if i else h) @ weights
            h += bias
        return h

    def in_torch(x: Rows) -> Rows:
        h = torch.from_numpy(x)
        for i, (weights, bias) in enumerate(tensors):
            h = torch.addmm(bias, h.relu_() if i else h, weights)
        return np.asarray(h.numpy())

    def chunked(model: Model) -> Model:
        return lambda x: np.concatenate(
            [model(x[i : i + chunk].astype(np.float32, copy=False)) for i in range(0, len(x), chunk)]
        )

    return {"NumPy": chunked(in_numpy), "PyTorch": chunked(in_torch)}


def theirs(model: Model, task: Task) -> tuple[float, Values]:
    np.random.seed(task.seed)
    began = time.process_time()
    with torch.inference_mode():
        explainer = shap.KernelExplainer(model, task.background)
        values = explainer.shap_values(task.rows, nsamples=task.coalitions, l1_reg=False, silent=True)
    return time.process_time() - began, np.swapaxes(values, 1, 2)


def ours(program: Path, task: Task) -> tuple[float, Values]:
    def layer(weights: Rows, bias: Rows | None, activation: str) -> dict[str, object]:
        sizes = {"In": weights.shape[0], "Out": weights.shape[1], "Activation": activation}
        return {**sizes, "Weights": weights.T.ravel().tolist(), "Bias": None if bias is None else bias.tolist()}

    network = [layer(task.first, None, "none"), *(layer(*pair, "relu") for pair in task.layers[:-1])]
    network.append(layer(*task.layers[-1], "none"))
    rows = {"Background": task.background.ravel().tolist(), "Rows": task.rows.ravel().tolist()}
    file = program.with_name("task.json")
    file.write_text(json.dumps({"Network": network, "Coalitions": task.coalitions, "Seed": task.seed, **rows}))
    flags = ["-test.run=^$", "-test.bench=^BenchmarkTask$", "-test.benchtime=1x", "-test.cpu=1"]
    words = subprocess.check_output([program, *flags, f"-task={file}"], text=True).split()
    return float(words[words.index("cpu-ms/op") - 1]) / 1000, np.array(json.loads(file.read_text()))


def distance(values: Values, target: Values) -> float:
    return float(np.linalg.norm(values - target) / np.linalg.norm(target))


def exact_gap(program: Path, task: Task) -> float:
    """With all but ten features held at 0, both sides try every coalition and must give the same values."""
    free = np.arange(task.rows.shape[1]) < 10
    few = replace(task, background=task.background * free, rows=task.rows * free, coalitions=2**10)
    return float(np.abs(ours(program, few)[1] - theirs(models(few)["NumPy"], few)[1]).max())


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name, default in [("rows", 20), ("background", 50), ("coalitions", 2048)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    if min(vars(args).values()) < 1 or "PCSWEEP_DATA_DIR" not in os.environ:
        raise SystemExit(__doc__)
    torch_peer.use_one_thread()
    task = trained(args)
    print(f"{len(task.rows)} rows, {len(task.background)} background rows, {task.coalitions} coalitions")
    print(f"shap {shap.__version__}, the best of {ROUNDS} rounds")
    with tempfile.TemporaryDirectory() as folder:
        program, root = Path(folder, "explain.test"), Path(__file__).parents[1]
        subprocess.run(["go", "test", "-c", "-o", program, "./pcacore/explain"], cwd=root, check=True)
        sides = {"pcsweep": partial(ours, program, task)}
        sides |= {f"shap with {name}": partial(theirs, model, task) for name, model in models(task).items()}
        rounds = [{name: side() for name, side in sides.items()} for _ in range(ROUNDS)]
        target = ours(program, replace(task, coalitions=LARGER * task.coalitions, seed=1))[1]
        gap = exact_gap(program, task)

    seconds = {name: min(r[name][0] for r in rounds) for name in sides}
    values = {name: rounds[0][name][1] for name in sides}
    for name in sides:
        print(f"{name}: {seconds[name]:.3f} s, {distance(values[name], target):.1%} from {LARGER} times the budget")
    own, other = values["pcsweep"], values["shap with NumPy"]
    sums, importance = np.abs(own.sum(2) - other.sum(2)).max(), distance(abs(own).mean(0), abs(other).mean(0))
    print(f"values differ by {distance(own, other):.1%}, importances by {importance:.1%}, sums by {sums:.0e}")
    print(f"with all coalitions of ten features, values differ by at most {gap:.0e}")
    if max(sums, gap) > 1e-4 or distance(own, target) > 1.25 * distance(other, target):
        raise SystemExit("the values do not agree")
    ratio = min(spent for name, spent in seconds.items() if name != "pcsweep") / seconds["pcsweep"]
    print(f"ratio {ratio:.1f}, where {REQUIRED} is required")
    if ratio < REQUIRED:
        raise SystemExit("MISSED")


if __name__ == "__main__":
    main()
