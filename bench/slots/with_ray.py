"""Usage: with_ray.py SAMPLER SEED SLOTS, where SAMPLER is random or optuna. Run it as bench/isolation.py says."""

import os
import sys
from typing import Any

import curve
import numpy as np
import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch


class Objective(tune.Trainable):  # type: ignore[misc]
    """A class hands its actor on to the next trial sooner than a function does."""

    def setup(self, config: dict[str, Any]) -> None:
        self.epochs = curve.train(**config)

    def reset_config(self, config: dict[str, Any]) -> bool:
        self.setup(config)
        return True

    def step(self) -> dict[str, float]:
        return next(self.epochs)


class AtTarget(tune.Stopper):  # type: ignore[misc]
    reached = False

    def __call__(self, trial_id: str, result: dict[str, Any]) -> bool:
        self.reached |= result["epoch"] == curve.EPOCHS and result["loss"] <= curve.TARGET
        return self.reached

    def stop_all(self) -> bool:
        return self.reached


if __name__ == "__main__":
    sampler = sys.argv[1]
    seed, slots = map(int, sys.argv[2:])
    np.random.seed(seed)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    # These spare Ray work that two cores would feel: its log files, and starting trials one at a time.
    os.environ["TUNE_DISABLE_AUTO_CALLBACK_LOGGERS"] = "1"
    os.environ["TUNE_MAX_PENDING_TRIALS_PG"] = str(slots)
    os.environ["PYTHONPATH"] = os.path.dirname(os.path.abspath(__file__))
    ray.init(num_cpus=slots, include_dashboard=False)
    config = tune.TuneConfig(
        metric="loss",
        mode="min",
        num_samples=-1,
        max_concurrent_trials=slots,
        reuse_actors=True,
        search_alg=OptunaSearch(seed=seed) if sampler == "optuna" else None,
        scheduler=ASHAScheduler(time_attr="epoch", max_t=curve.EPOCHS, grace_period=3, reduction_factor=3),
    )
    no_checkpoint = tune.CheckpointConfig(checkpoint_at_end=False)
    tune.Tuner(
        Objective,
        param_space={name: tune.uniform(0, 1) for name in curve.NAMES},
        tune_config=config,
        run_config=tune.RunConfig(
            storage_path=os.getcwd(), verbose=0, stop=AtTarget(), checkpoint_config=no_checkpoint
        ),
    ).fit()
