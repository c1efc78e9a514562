"""Trains a network on scikit-learn's digits. Hydra configures it, and it logs to TensorBoard."""

from typing import Any

import hydra
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier
from tensorboardX import SummaryWriter


def train(config: Any) -> None:
    x, y = load_digits(return_X_y=True)
    x, x_val, y, y_val = train_test_split(x / 16, y, random_state=config.seed)
    model = MLPClassifier(list(config.model.layers), learning_rate_init=config.optimiser.lr, random_state=config.seed)
    with SummaryWriter("runs") as writer:
        for epoch in range(1, config.epochs + 1):
            model.partial_fit(x, y, classes=range(10))
            writer.add_scalar("train/loss", model.loss_, epoch)
            writer.add_scalar("val/accuracy", model.score(x_val, y_val), epoch)


if __name__ == "__main__":
    hydra.main(version_base=None, config_path="conf", config_name="digits")(train)()
