"""pcsweep's six methods in PyTorch, as fast as its public interface allows.

A model trains alone, or several train at once in batched products. Adam is fused, denormals are flushed, a frozen
first layer is applied once, and the training metrics are computed once an epoch.
"""

import functools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from catalogue import Table
from torch import Tensor
from torch.nn import functional

METHODS = ["pcsinit", "pcsinit-act", "pcsinit-sub", "pca-nn", "raw-mlp", "zca-mlp"]
HIDDEN_LAYERS, BATCH, VARIANCE, SUBSET = 5, 64, 0.95, 0.2


@dataclass(frozen=True)
class Settings:
    method: str = "pcsinit"
    epochs: int = 200
    freeze: int = 30
    device: str = "cpu"
    compiled: bool = False  # whole batches go through torch.compile

    @property
    def starts_random(self) -> bool:
        return self.method in ("raw-mlp", "zca-mlp")

    @property
    def frozen_epochs(self) -> int:
        return 0 if self.starts_random else self.epochs if self.method == "pca-nn" else min(self.freeze, self.epochs)


def use_one_thread() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def clock(device: str) -> float:
    """Processor time, or on a GPU the wall time once its queue is empty."""
    if device == "cpu":
        return time.process_time()
    torch.cuda.synchronize(device)
    return time.perf_counter()


def decompose(x: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the eigenvalues above zero, largest first, and their components as columns."""
    x = x - x.mean(0)
    wide = x.shape[0] < x.shape[1]
    values, vectors = torch.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = values > 1e-10 * values[-1]
    values, vectors = values[kept].flip(0), vectors[:, kept].flip(1)
    if wide:
        vectors = x.T @ vectors / values.sqrt()
    return values / (len(x) - 1), vectors * vectors.gather(0, vectors.abs().argmax(0, keepdim=True)).sign()


class Split:
    """One seed's standardised rows and their PCA, in float64. The training rows come first."""

    def __init__(self, table: Table, test_rows: list[int]) -> None:
        order = sorted(set(range(len(table.rows))) - set(test_rows)) + test_rows
        self.n, self.classes = len(order) - len(test_rows), int(table.labels.max()) + 1
        self.x, self.y = torch.from_numpy(table.rows[order]), torch.from_numpy(table.labels[order])
        deviation, mean = torch.std_mean(self.x[: self.n], 0, correction=0)
        self.x.sub_(mean).mul_(torch.where(deviation > 0, 1 / deviation, 0))
        self.values, self.vectors = decompose(self.x[: self.n])
        self.r = int((self.values.cumsum(0) < VARIANCE * self.values.sum()).sum()) + 1

    def inputs(self, method: str) -> Tensor:
        if method != "zca-mlp":
            return self.x.float()
        rest = 1e-5**-0.5  # the scale of the directions without variance
        return (
            rest * self.x + (self.x @ self.vectors * ((self.values + 1e-5).rsqrt() - rest)) @ self.vectors.T
        ).float()

    def components(self, method: str, r: int) -> Tensor:
        vectors = self.vectors
        if method == "pcsinit-sub":
            vectors = decompose(self.x[torch.randperm(self.n)[: max(int(SUBSET * self.n), r + 1)]])[1]
        if (lacking := r - vectors.shape[1]) > 0:
            vectors = torch.linalg.qr(torch.cat([vectors, torch.randn(len(vectors), lacking).double()], 1)).Q
        return vectors[:, :r].float()


def he(inputs: int, outputs: int) -> Tensor:
    return (2 * torch.rand(inputs, outputs) - 1) * math.sqrt(6 / inputs)


def forward(x: Tensor, first: Tensor | None, layers: list[tuple[Tensor, Tensor]], rectified: bool) -> Tensor:
    """Returns the logits. Without a first layer, x is that layer's output."""
    affine = torch.addmm if x.dim() == 2 else torch.baddbmm
    if first is not None:
        x = (x @ first).relu_() if rectified else x @ first
    for weights, bias in layers[:-1]:
        x = affine(bias, x, weights).relu_()
    weights, bias = layers[-1]
    return affine(bias, x, weights)


@functools.cache
def compiled_forward() -> Callable[..., Tensor]:
    torch.compiler.config.recompile_limit = 1000  # each width is compiled anew, before it is timed
    compiled: Callable[..., Tensor] = torch.compile(forward, dynamic=False)
    return compiled


class Models:
    """A model for each split. A stack has one width, the mean r. A single model has no stack dimension."""

    def __init__(self, splits: list[Split], settings: Settings) -> None:
        def stack(part: Callable[[Split], Tensor]) -> Tensor:
            return torch.stack([part(split) for split in splits]).squeeze(0).to(settings.device)

        def layer(outputs: int) -> tuple[Tensor, Tensor]:
            weights, bias = stack(lambda _: he(r, outputs)), stack(lambda _: torch.zeros(1, outputs))
            return weights.requires_grad_(), bias.requires_grad_()

        method, r = settings.method, round(sum(split.r for split in splits) / len(splits))
        self.settings, self.n = settings, splits[0].n
        self.x, self.y = stack(lambda s: s.inputs(method)), stack(lambda s: s.y)
        self.first = stack(lambda s: he(s.x.shape[1], r) if settings.starts_random else s.components(method, r))
        self.first.requires_grad_()
        self.rectified = settings.starts_random or method == "pcsinit-act"
        self.layers = [layer(r) for _ in range(HIDDEN_LAYERS)] + [layer(splits[0].classes)]
        # Adam skips the first layer, and its step count, for as long as it has no gradient.
        self.adam = torch.optim.Adam([self.first, *(p for pair in self.layers for p in pair)], fused=True)

    def project(self, x: Tensor) -> Tensor:
        return (x @ self.first).relu_() if self.rectified else x @ self.first

    def logits(self, x: Tensor, projected: bool) -> Tensor:
        is_batch = torch.is_grad_enabled() and x.shape[-2] == BATCH
        run = compiled_forward() if self.settings.compiled and is_batch else forward
        return run(x, None if projected else self.first, self.layers, self.rectified)

    def epoch(self, x: Tensor, projected: bool, order: Tensor) -> Tensor:
        """Returns the training loss and accuracy, then the test rows'."""
        labels, seen = self.y[..., order], []
        for rows, y in zip(order.split(BATCH), labels.split(BATCH, -1), strict=True):
            logits = self.logits(x.index_select(-2, rows), projected)
            if y.dim() == 1:
                loss = functional.cross_entropy(logits, y)
            else:  # each model's own mean
                loss = functional.cross_entropy(logits.flatten(0, 1), y.flatten(), reduction="sum") / len(rows)
            self.adam.zero_grad()
            torch.autograd.backward(loss)
            self.adam.step()
            seen.append(logits.detach())
        with torch.inference_mode():
            tested = self.logits(x[..., self.n :, :], projected)
            return torch.stack([*score(torch.cat(seen, -2), labels), *score(tested, self.y[..., self.n :])])

    def train(self) -> float:
        """Returns the mean test accuracy after the last epoch."""
        frozen = self.settings.frozen_epochs
        with torch.no_grad():
            z = self.project(self.x) if frozen else self.x
        history = []
        for epoch in range(self.settings.epochs):
            order = torch.randperm(self.n, device=self.x.device)
            history.append(self.epoch(z if epoch < frozen else self.x, epoch < frozen, order))
        return float(history[-1][-1])


def score(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    loss = functional.cross_entropy(logits.flatten(0, -2), labels.flatten())
    return loss, (logits.argmax(-1) == labels).float().mean()


@dataclass
class Timed:
    """Means over the models."""

    setup_seconds: float  # whitening, the subset's PCA and the initial weights
    seconds: float  # training and scoring
    accuracy: float


def run(splits: list[Split], settings: Settings, seed: int = 0) -> Timed:
    """Warms up with a few batches of each kind, then times a model for each split, all at once."""
    warm = Models(splits, replace(settings, epochs=2, freeze=1))
    warm.x, warm.y, warm.n = warm.x[..., :1500, :], warm.y[..., :1500], min(warm.n, 1000)
    warm.train()
    torch.manual_seed(seed)
    began = clock(settings.device)
    models = Models(splits, settings)
    ready = clock(settings.device)
    accuracy = models.train()
    return Timed((ready - began) / len(splits), (clock(settings.device) - ready) / len(splits), accuracy)
