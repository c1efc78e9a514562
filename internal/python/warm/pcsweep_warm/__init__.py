"""Forks trials from a process that has their libraries loaded.

The first trial is the scout. It tells the parent each library that it imports, and the
parent imports the same, at the same time. Later trials find those libraries loaded.
"""

import sys

# Every run has these before its script starts, so no file of the user's can hide one.
STARTUP_MODULES = frozenset(sys.modules)
