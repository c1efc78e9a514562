package runner

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// fork is a state that a trial has left in memory, for the later ones whose paths lead through it.
// It has the curves and the times so far, so those report what they would have on their own.
type fork struct {
	// family is equal for the trials with the same rows and random draws.
	family string
	path   study.Path
	state  artifacts.Bundle
}

// standsAlone reports whether a trial's result or checkpoint depends on its own run.
func (t *attempt) standsAlone(checkpoints *repo.Checkpoints) bool {
	return t.Earlier != nil || checkpoints.StateOnly || checkpoints.Referee != nil
}

func (t *attempt) family() string { return fmt.Sprint(declared.Basis(t.Trial), " ", t.Seed) }

// joinFork moves a training to the furthest fork on its way, and returns that state or nil. It drops the forks that lie elsewhere.
func (t *attempt) joinFork(c *history) *mlp.State {
	if len(t.forks) == 0 || t.standsAlone(c.checkpoints) {
		return nil
	}
	path := declared.PathOf(t.Params)
	t.forks = slices.DeleteFunc(t.forks, func(f fork) bool { return f.family != t.family() || len(f.path.Shared(path)) < len(f.path) })
	if len(t.forks) == 0 {
		return nil
	}
	furthest := t.forks[len(t.forks)-1].state
	ahead := int(artifacts.Field[int64](furthest, "epochs")) - c.epochs
	if ahead <= 0 {
		return nil
	}
	c.checkpoints.Inherited = ahead
	return c.restore(furthest)
}

// forker returns a function to call after each epoch, which leaves a fork where a leg of the trial's path ends.
func (t *attempt) forker(c *history, trainer *mlp.Trainer) func() {
	if !c.checkpoints.Followed || t.standsAlone(c.checkpoints) {
		return func() {}
	}
	path := declared.PathOf(t.Params)
	return func() {
		for legs := 1; legs <= len(path); legs++ {
			// Where early stopping ends a trial, it would end a longer one too.
			ends := c.epochs == path[:legs].Epochs() || legs == len(path) && c.over()
			if ends && !c.diverged {
				t.forks = slices.DeleteFunc(t.forks, func(f fork) bool { return len(f.path) >= legs })
				t.forks = append(t.forks, fork{t.family(), path[:legs], c.checkpoint(trainer.State())})
				return
			}
		}
	}
}
