"""Logs what training loops usually log. Its first argument adds one more habit."""

import json
import os
import sys

habit = sys.argv[1]
with open(os.environ["PCSWEEP_METRICS"], "a") as file:
    for epoch, wer in enumerate([0.40, 0.20, 0.30], 1):
        line = {"epoch": epoch, "wer": wer + float(sys.argv[2])}
        line |= {
            "plain": {},
            "nan-beside": {"grad_norm": float("nan") if epoch == 1 else 2.0},
            "text": {"phase": "eval", "improved": epoch == 2, "per_class": [0.1, 0.2]},
            "parameter": {"lr": 0.1 / epoch},
            "half-epochs": {"epoch": epoch / 2},
            "sparse": {"wer": line["wer"] if epoch == 2 else None, "loss": 1 / epoch},
        }[habit]
        print(json.dumps(line), file=file)
