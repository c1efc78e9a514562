// Package runner runs the trials of the mlp study.
package runner

import (
	"context"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// hardware names what timings were taken on.
var hardware = clock.Processor + " (" + mlp.Kernel() + ")"

// Runner runs trials one at a time on a core, or together on a GPU.
type Runner struct {
	repo  *repo.Workspace
	draws func(seed int64) draws
	// last keeps the previous trial's inputs alive, so that the next finds
	// them in the cache however large they are.
	last *attempt
	// trained is the last training, from which its other shifts are scored.
	trained *training
	// forks lie along the last trial's path, from its start.
	forks []fork
}

// New returns a runner for the trials of a pack.
func New(w *repo.Workspace) *Runner {
	return &Runner{repo: w, draws: func(seed int64) draws { return seeded(seed) }}
}

// attempt is one trial on its way from data to result.
type attempt struct {
	*Runner
	sweep.Trial
	// settings has the trial's parameters, and the defaults of the optional ones.
	settings sweep.Config
	method   declared.Traits
	random   draws
	start    *start
	inputs   *inputs
	// liveAt is when the result so far was last saved, or zero.
	started, liveAt time.Time
}

func (r *Runner) newAttempt(t sweep.Trial) *attempt {
	return &attempt{
		Runner: r, Trial: t, settings: declared.WithDefaults(t.Params), method: declared.TraitsOf(t.Params[declared.Method]),
		random: r.draws(t.Seed), started: time.Now(),
	}
}

// Prepare stores the decompositions, and any other start, that a trial needs.
func (r *Runner) Prepare(ctx context.Context, t sweep.Trial) error {
	next := r.newAttempt(t)
	err := next.findStart(ctx)
	r.last = next
	return err
}

// Run trains a trial, and returns its result and, unless it diverged, its model.
func (r *Runner) Run(ctx context.Context, t sweep.Trial, checkpoints *repo.Checkpoints) (*trial.Result, artifacts.Bundle, error) {
	next := r.newAttempt(t)
	id := next.trainingID(checkpoints)
	if id == "" || r.trained == nil || r.trained.id != id {
		trained, err := next.storedTraining(ctx, id)
		if err == nil && trained == nil {
			trained, err = next.train(ctx, checkpoints)
		}
		if err != nil {
			return nil, nil, err
		}
		trained.id = id
		r.trained = trained
	}
	return next.score(ctx, r.trained)
}

func (t *attempt) load(ctx context.Context) error {
	if err := t.findStart(ctx); err != nil {
		return err
	}
	return t.loadInputs(ctx)
}

func (t *attempt) order(epoch int) []int { return t.random.order(epoch, t.inputs.trainRows) }

func (t *attempt) train(ctx context.Context, checkpoints *repo.Checkpoints) (*training, error) {
	if err := t.load(ctx); err != nil {
		return nil, err
	}
	t.last = t
	c, state, err := t.beginHistory(ctx, checkpoints, sweep.CPU, hardware)
	if err != nil {
		return nil, err
	}
	if shared := t.joinFork(c); shared != nil {
		state = shared
	}
	initial := t.network()
	trainer, err := mlp.NewTrainer(initial, t.options(), t.inputs.train, t.inputs.heldOutSamples()...)
	if err == nil && state != nil {
		err = trainer.Restore(*state)
	}
	if err != nil {
		return nil, study.Fail(err)
	}
	cores := team.New(t.repo.Cores)
	defer cores.Close()
	trainer.UseTeam(cores)
	defer t.dropLive(ctx)
	leaveFork := t.forker(c, trainer)
	mark := func(due bool) error {
		return c.mark(ctx, due, func() (mlp.State, error) { return trainer.State(), nil })
	}
	if checkpoints.Inherited > 0 && c.over() { // it has no epoch of its own, and may still have to keep its last state
		if err := mark(false); err != nil {
			return nil, err
		}
	}
	err = pace(ctx, checkpoints.Every, c.over, func(ctx context.Context) error {
		e, err := trainer.Epoch(ctx, t.order(c.epochs+1))
		if err == nil {
			c.record(e)
			c.early.observe(c.lists[validationPrefix+"loss"], trainer.Network)
			leaveFork()
			t.saveLive(ctx, c)
		}
		return err
	}, mark)
	if err != nil {
		return nil, err
	}
	return t.conclude(c, initial[0], trainer.Network())
}
