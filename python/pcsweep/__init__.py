"""Runs hyperparameter sweeps with pcsweep, and reads their results."""

from ._binary import SweepError
from ._sweeps import Best, Run, best, results, run
from ._trial import params, report

__all__ = ["Best", "Run", "SweepError", "best", "params", "report", "results", "run"]
