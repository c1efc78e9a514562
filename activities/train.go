package activities

import (
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// prepare stores what a pack's trials share. A trial's own failure is left for
// train to meet again and record.
func (j *job) prepare(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	return j.eachTrial(ctx, in, func(t *task) error {
		_, err := study.Contain(func() error {
			return t.guard(ctx, []*task{t}, func() error { return t.runner.Prepare(ctx, t.Trial) })
		})
		return err
	})
}

// train stores each result as soon as it is known, so a retry skips those.
func (j *job) train(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	if runner, starts := j.runner.(registry.ProgramRunner); starts {
		return j.runPrograms(ctx, in, runner)
	} else if j.run.Spec.Device == sweep.CUDA {
		return j.trainOnGPU(ctx, in)
	}
	return j.trainEach(ctx, in)
}

func (j *job) trainEach(ctx context.Context, in protocol.PackRef) (protocol.Progress, error) {
	return j.eachTrial(ctx, in, func(t *task) error { return t.train(ctx) })
}

func (t *task) train(ctx context.Context) error {
	if wanted, err := t.begin(ctx); err != nil || !wanted {
		return err
	}
	var result ledger.Result
	var model artifacts.Bundle
	failure, err := study.Contain(func() error {
		return t.guard(ctx, []*task{t}, func() (err error) {
			result, model, err = t.runner.Run(ctx, t.Trial, t.checkpoints)
			return err
		})
	})
	if err != nil {
		return err
	}
	return t.end(ctx, result, model, failure)
}
