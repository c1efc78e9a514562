// Package runner runs the trials of the mlp study.
package runner

import (
	"cmp"
	"context"
	"runtime"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// hardware names what timings were taken on.
var hardware = cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH) + " (" + mlp.Kernel() + ")"

// Runner runs trials one at a time.
type Runner struct {
	ledger *ledger.Ledger
	run    *ledger.Run
	cache  *cache.Cache
	draws  func(seed int64) draws
	// last keeps the previous trial's inputs alive, so that the next finds
	// them in the cache however large they are.
	last *trial
}

// New returns a runner for the trials of a run.
func New(l *ledger.Ledger, run *ledger.Run, c *cache.Cache) *Runner {
	return &Runner{ledger: l, run: run, cache: c, draws: func(seed int64) draws { return seeded(seed) }}
}

// trial is one trial on its way from data to result.
type trial struct {
	*Runner
	sweep.Trial
	random draws
	start  *start
	inputs *inputs
}

func (r *Runner) newTrial(t sweep.Trial) *trial {
	return &trial{Runner: r, Trial: t, random: r.draws(t.Seed)}
}

// Prepare stores the decompositions that a trial needs.
func (r *Runner) Prepare(ctx context.Context, t sweep.Trial) error {
	next := r.newTrial(t)
	err := next.findStart(ctx)
	r.last = next
	return err
}

// Run trains a trial, and returns its result and, unless it diverged, its model.
func (r *Runner) Run(ctx context.Context, t sweep.Trial, checkpoints *ledger.Checkpoints) (ledger.Result, artifacts.Bundle, error) {
	next := r.newTrial(t)
	if err := next.findStart(ctx); err != nil {
		return nil, nil, err
	}
	if err := next.loadInputs(ctx); err != nil {
		return nil, nil, err
	}
	r.last = next
	return next.train(ctx, checkpoints)
}
