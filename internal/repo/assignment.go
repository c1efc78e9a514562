package repo

import (
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Assignment is a trial that runs with others, and the places for what it gives.
type Assignment struct {
	Trial       sweep.Trial
	Checkpoints *Checkpoints
	// Done stores a result with its model, or the trial's own failure. It may be
	// called for several trials at once.
	Done func(result *trial.Result, model artifacts.Bundle, failure *study.Failure) error
}
