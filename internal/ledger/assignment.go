package ledger

import (
	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Assignment is a trial that runs with others, and the places for what it gives.
type Assignment struct {
	Trial       sweep.Trial
	Checkpoints *Checkpoints
	// Done stores a result with its model, or the trial's own failure. It may be
	// called for several trials at once.
	Done func(result Result, model artifacts.Bundle, failure *study.Failure) error
}
