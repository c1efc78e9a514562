"""Usage: with_ray.py TRIALS EPOCHS CORES. Run it as bench/isolation.py says."""

import os
import sys
from typing import Any

import ray
from ray import tune


def objective(config: dict[str, Any]) -> dict[str, float]:
    from train import train  # so that only the actors load PyTorch

    return {"loss": train(**config)}


if __name__ == "__main__":
    trials, epochs, cores = map(int, sys.argv[1:])
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["PYTHONPATH"] = os.path.dirname(os.path.abspath(__file__))
    ray.init(num_cpus=cores, include_dashboard=False)
    results = tune.Tuner(
        objective,
        param_space={"lr": tune.loguniform(1e-4, 1e-1), "width": tune.randint(16, 65), "epochs": epochs},
        tune_config=tune.TuneConfig(num_samples=trials, reuse_actors=True),
        run_config=tune.RunConfig(storage_path=os.getcwd(), verbose=0),
    ).fit()
    print(len(results) - results.num_errors)
