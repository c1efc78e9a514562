"""Trains a network to tell two spirals apart, and saves it."""

import argparse

import torch
from torch import Tensor, nn


def spirals(rows: int) -> tuple[Tensor, Tensor]:
    labels = torch.randint(2, (rows,))
    radius = torch.rand(rows)
    angle = 6 * radius + torch.pi * labels + 0.5 * torch.randn(rows)
    return 3 * radius[:, None] * torch.stack([angle.cos(), angle.sin()], dim=1), labels


def network(widths: list[int]) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, outputs in zip([2, *widths], widths, strict=False):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers, nn.Linear(widths[-1], 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, default=0.01)
    parser.add_argument("--layers", type=int, nargs="+", default=[32])
    parser.add_argument("--amsgrad", action="store_true")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    x, y = spirals(1000)
    x_val, y_val = spirals(1000)
    model = network(args.layers)
    optimiser = torch.optim.Adam(model.parameters(), lr=args.lr, amsgrad=args.amsgrad)
    for epoch in range(1, args.epochs + 1):
        for batch in torch.randperm(len(y)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
            optimiser.step()
        with torch.no_grad():
            loss = nn.functional.cross_entropy(model(x_val), y_val).item()
        print(f"epoch {epoch}: val_loss={loss:.6f}")
    torch.save(model.state_dict(), "model.pt")


if __name__ == "__main__":
    main()
