"""Usage: with_optuna.py TRIALS EPOCHS CORES. Each core has a process, and they share a journal file."""

import multiprocessing
import sys

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from train import train


def open_study() -> optuna.Study:
    storage = JournalStorage(JournalFileBackend("journal.log"))
    sampler = optuna.samplers.RandomSampler()
    return optuna.create_study(study_name="bench", storage=storage, sampler=sampler, load_if_exists=True)


def work(trials: int, epochs: int) -> None:
    def objective(trial: optuna.Trial) -> float:
        return train(trial.suggest_float("lr", 1e-4, 1e-1, log=True), trial.suggest_int("width", 16, 64), epochs)

    open_study().optimize(objective, n_trials=trials)


if __name__ == "__main__":
    trials, epochs, cores = map(int, sys.argv[1:])
    open_study()
    shares = [(len(range(core, trials, cores)), epochs) for core in range(cores)]
    with multiprocessing.get_context("fork").Pool(cores) as pool:
        pool.starmap(work, shares)
    print(sum(trial.value is not None for trial in open_study().trials))
