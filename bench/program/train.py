"""The trial that every tool runs: a small network, trained for about 0.2 s on one core."""

import argparse

import torch
from torch import nn


def train(lr: float, width: int, epochs: int) -> float:
    torch.manual_seed(0)
    x = torch.randn(1024, 20)
    y = (x[:, :5].sum(1).sin() > 0).long()
    model = nn.Sequential(nn.Linear(20, width), nn.ReLU(), nn.Linear(width, 2))
    optimiser = torch.optim.Adam(model.parameters(), lr=lr)
    for _ in range(epochs):
        for batch in torch.randperm(len(y)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
            optimiser.step()
    return float(nn.functional.cross_entropy(model(x), y).item())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--lr", type=float)
    parser.add_argument("--width", type=int)
    parser.add_argument("--epochs", type=int)
    print(f"loss={train(**vars(parser.parse_args()))}")
