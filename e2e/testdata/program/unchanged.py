"""A script as people have them: argparse, a printed score and a saved model."""

import argparse
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--optimizer")
parser.add_argument("--momentum", type=float, default=0)
parser.add_argument("--layers", type=int, nargs="+")
parser.add_argument("--clip", type=float)
parser.add_argument("--augment", action="store_true")
args = parser.parse_args()
for epoch in (1, 2):
    print(f"Epoch {epoch}: val_loss={1 / epoch + args.momentum + len(args.layers) + args.augment:.3f}")
Path("model.txt").write_text(repr(args))
