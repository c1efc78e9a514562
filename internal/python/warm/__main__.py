"""Starts the parent of a sweep's trials. A trial's script later takes this module's place."""

from pcsweep_warm.parent import serve

serve()
