"""The PyTorch peer under CUDA graphs: each kind of epoch is recorded once, and then replayed with no Python in it.

On the processor there is nothing to record, and the same steps run as they are. That checks all but the recording.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_peer import Models, Settings, Split, Timed, clock

Epoch = Callable[[], Tensor]


def recorded(epoch: Epoch, device: str) -> Epoch:
    """Runs an epoch once, which makes Adam's state and cuBLAS's workspace, and then records it."""
    if device == "cpu":
        epoch()
        return epoch
    aside = torch.cuda.Stream()
    aside.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(aside):
        epoch()
    torch.cuda.current_stream().wait_stream(aside)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        scores = epoch()

    def replay() -> Tensor:
        graph.replay()
        return scores.clone()

    return replay


def run(splits: list[Split], settings: Settings, seed: int = 0) -> Timed:
    """Times a model for each split, all at once. Recording counts as set-up."""
    torch.manual_seed(seed)
    began = clock(settings.device)
    models = Models(splits, settings)
    weights = models.adam.param_groups[0]["params"]
    models.adam = torch.optim.Adam(weights, fused=True, capturable=settings.device != "cpu")
    # A graph reads fixed addresses, so from here on tensors change only in place.
    order = torch.arange(models.n, device=settings.device)
    with torch.no_grad():
        initial = [w.clone() for w in weights]
        projected = models.project(models.x)
    frozen = recorded(lambda: models.epoch(projected, True, order), settings.device)
    unfrozen = recorded(lambda: models.epoch(models.x, False, order), settings.device)
    with torch.no_grad():
        for w, start in zip(weights, initial, strict=True):
            w.copy_(start)
            for state in models.adam.state[w].values():
                state.zero_()

    ready = clock(settings.device)
    history = []
    for epoch in range(settings.epochs):
        order.copy_(torch.randperm(models.n, device=settings.device))
        history.append(frozen() if epoch < settings.frozen_epochs else unfrozen())
    accuracy = float(history[-1][-1])
    return Timed((ready - began) / len(splits), (clock(settings.device) - ready) / len(splits), accuracy)
