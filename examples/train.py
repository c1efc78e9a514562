"""Trains a small classifier as one trial of a sweep. It needs only PyTorch."""

import argparse
import csv
import json
import os
from pathlib import Path

import torch
from torch import Tensor, nn

Rows = tuple[Tensor, Tensor]


def read_parts(path: str, device: str) -> dict[str, Rows]:
    """Returns each part's features and labels, standardised by the training rows."""
    with open(path, newline="") as file:
        rows = list(csv.reader(file))[1:]
    x = torch.tensor([[float(cell) for cell in row[:-2]] for row in rows])
    y = torch.tensor([int(row[-2]) for row in rows])
    names = sorted({row[-1] for row in rows})
    masks = {name: torch.tensor([row[-1] == name for row in rows]) for name in names}
    x = (x - x[masks["train"]].nanmean(0)).nan_to_num()
    x = x / x[masks["train"]].std(0).clamp(min=1e-8)
    return {name: (x[mask].to(device), y[mask].to(device)) for name, mask in masks.items()}


def score(model: nn.Module, parts: dict[str, Rows]) -> dict[str, float]:
    metrics = {}
    for name, (x, y) in parts.items():
        logits = model(x)
        metrics[f"{name}_loss"] = nn.functional.cross_entropy(logits, y).item()
        metrics[f"{name}_accuracy"] = (logits.argmax(1) == y).double().mean().item()
    return metrics


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, required=True)
    parser.add_argument("--width", type=int, required=True)
    parser.add_argument("--epochs", type=int, required=True)
    args = parser.parse_args()
    trial = json.loads(Path(os.environ["PCSWEEP_PARAMS"]).read_text())

    torch.manual_seed(trial["seed"])
    parts = read_parts(trial["data"], trial["device"])
    x, y = parts["train"]
    classes = 1 + max(int(labels.max()) for _, labels in parts.values())
    model = nn.Sequential(nn.Linear(x.shape[1], args.width), nn.ReLU(), nn.Linear(args.width, classes))
    optimiser = torch.optim.Adam(model.to(trial["device"]).parameters(), lr=args.lr)

    checkpoint, done = Path(os.environ["PCSWEEP_CHECKPOINT"], "state.pt"), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        torch.set_rng_state(state["random"])
        done = state["epoch"]
        print(f"resuming after epoch {done}")

    for epoch in range(done + 1, args.epochs + 1):
        for batch in torch.randperm(len(y)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            metrics = score(model, parts)
        print(f"epoch {epoch}: training loss {metrics['train_loss']:.4f}")

        # The line comes first and has its epoch, so a kill at any moment neither loses nor doubles it.
        with open(os.environ["PCSWEEP_METRICS"], "a") as file:
            print(json.dumps({"epoch": epoch, **metrics}), file=file)
        state = {
            "model": model.state_dict(),
            "optimiser": optimiser.state_dict(),
            "random": torch.get_rng_state(),
            "epoch": epoch,
        }
        torch.save(state, checkpoint.with_suffix(".tmp"))
        checkpoint.with_suffix(".tmp").replace(checkpoint)  # so that no kill leaves half a file


if __name__ == "__main__":
    main()
