// Package runner runs the trials of the pcr study.
package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// Runner runs trials one at a time. Those that share a draw come in a row, so it keeps only the last.
type Runner struct {
	repo *repo.Workspace

	key  string
	last sample
}

// sample is one draw of the data, which holds its decomposition for all its trials.
type sample interface {
	// count returns the fewest components that have a share of the variance.
	count(share float64) (int, error)
	// fit regresses on k components, in the configuration's way.
	fit(c sweep.Config, k int) (*outcome, error)
	spectrum(ctx context.Context) (spectrum, error)
}

// spectrum is the training rows' eigenvalues, with the size of those rows.
type spectrum struct {
	values         []float64
	rows, features int
}

// outcome is what a fit gave.
type outcome struct {
	values map[string]any
	notes  []string
	// predictions is nil for generated data, whose test rows are in no file.
	predictions *trial.Predictions
}

// New returns a runner for the trials of a pack.
func New(w *repo.Workspace) *Runner { return &Runner{repo: w} }

// Prepare does nothing, since a decomposition is quicker to make than to store.
func (*Runner) Prepare(context.Context, sweep.Trial) error { return nil }

// Run returns a trial's result. It has no model and needs no checkpoints.
func (r *Runner) Run(ctx context.Context, t sweep.Trial, _ *repo.Checkpoints) (*trial.Result, artifacts.Bundle, error) {
	if err := r.open(ctx, t); err != nil {
		return nil, nil, err
	}
	k, err := r.components(t.Params)
	if err != nil {
		return nil, nil, study.Fail(err)
	}
	o, err := r.last.fit(t.Params, k)
	if err != nil {
		return nil, nil, study.Fail(err)
	}
	if used := o.values["r"].(int64); k != pcr.Direct && int(used) < k {
		o.notes = append(o.notes, fmt.Sprintf("components %d is more than the rank, and was capped; the column r has the number used", k))
	}
	if c := t.Params; c[declared.Method] == declared.PCR && c.Float(declared.Shift) > 0 && c.Float(declared.Pretrain) == 0 {
		o.notes = append(o.notes, "shift turns only pre-training rows, so it has no effect without pretrain")
	}
	o.values["hardware"] = clock.Processor
	return &trial.Result{Status: trial.OK, Note: strings.Join(o.notes, "; "), Values: o.values, Predictions: o.predictions}, nil, nil
}

// open makes the trial's draw the last, and stores its spectrum for the report.
func (r *Runner) open(ctx context.Context, t sweep.Trial) (err error) {
	key := declared.Draw(t)
	if key == r.key {
		return nil
	}
	var next sample
	if declared.Generated(t.Params) {
		next, err = generate(ctx, t)
	} else {
		next, err = r.split(ctx, t)
	}
	if err != nil {
		return err
	}
	_, err = r.repo.Prepared(ctx, declared.Sample(t), func() (artifacts.Bundle, error) {
		s, err := next.spectrum(ctx)
		return artifacts.Bundle{"eigenvalues": s.values, "rows": int64(s.rows), "features": int64(s.features)}, failure(ctx, err)
	})
	if err == nil {
		r.key, r.last = key, next
	}
	return err
}

func (r *Runner) components(c sweep.Config) (int, error) {
	switch {
	case c[declared.Method] == declared.Direct, c[declared.Method] == declared.Ridge:
		return pcr.Direct, nil
	case c[declared.Method] == declared.Zero:
		return pcr.Zero, nil
	case c[declared.Components] != "":
		return c.Int(declared.Components), nil
	}
	return r.last.count(c.Float(declared.Variance))
}

func kernelOf(c sweep.Config) pcr.Kernel {
	return pcr.Kernel{Gamma: c.Float(declared.KernelGamma), Landmarks: c.Int(declared.Landmarks)}
}

// failure makes an error of the numerics the trial's own, unless the trial was interrupted.
func failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return study.Fail(err)
}

// drawSeed is the same for all settings, so that comparisons on a seed are paired.
func drawSeed(seed int64) uint64 { return sweep.Rand(seed, "pcr draw", 0).Uint64() }
