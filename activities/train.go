package activities

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// inSlot loads a pack and passes each of its trials to do, holding one slot.
// A lost pack is done at once: Collect finds its trials missing, and the
// workflow plans them again.
func (j *job) inSlot(ctx context.Context, in protocol.PackRef, progress *protocol.Progress, do func(registry.Runner, sweep.Trial) error) error {
	var pack planner.Pack
	if found, err := j.ledger.Found(artifacts.ReadJSON(ctx, j.config.Store, j.run.Keys().Pack(in.List, in.Pack), &pack)); err != nil {
		return err
	} else if !found {
		pack.Trials = nil
	}
	if err := j.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer j.slots.Release(1)

	runner := j.study.NewRunner(j.ledger, j.run, j.cache)
	for _, t := range pack.Trials {
		if err := errors.Join(ctx.Err(), do(runner, t)); err != nil {
			return err
		}
	}
	progress.Done, progress.Notes = pack.Seconds, j.notes
	return nil
}

// prepare stores what a pack's trials share. A trial's own failure is left for
// train to meet again and record.
func (j *job) prepare(ctx context.Context, in protocol.PackRef) (progress protocol.Progress, err error) {
	err = j.inSlot(ctx, in, &progress, func(runner registry.Runner, t sweep.Trial) error {
		_, err := contain(ctx, func() error { return runner.Prepare(ctx, t) })
		return err
	})
	return progress, err
}

// train stores each result as soon as it is known, so a retry skips those.
func (j *job) train(ctx context.Context, in protocol.PackRef) (progress protocol.Progress, err error) {
	if j.run.Spec.Device != sweep.CPU {
		return progress, unusable("the sweep asks for the device %s, which this worker does not have", j.run.Spec.Device)
	}
	err = j.inSlot(ctx, in, &progress, func(runner registry.Runner, t sweep.Trial) error {
		result, err := j.resultOf(ctx, runner, t)
		if err == nil {
			ledger.Count(&progress.Trials, result, j.run.Reused(result))
		}
		return err
	})
	return progress, err
}

func (j *job) resultOf(ctx context.Context, runner registry.Runner, t sweep.Trial) (ledger.Result, error) {
	stored, err := j.ledger.Lookup(ctx, j.run, t.ID)
	if err != nil || stored.Result != nil {
		return stored.Result, err
	}
	var result ledger.Result
	var model artifacts.Bundle
	failure, err := contain(ctx, func() (err error) {
		result, model, err = runner.Run(ctx, t)
		return err
	})
	if err != nil {
		return nil, err
	} else if failure != nil {
		result = ledger.Result{"status": ledger.Failed, "error": failure.Error()}
	}
	return j.ledger.Save(ctx, j.run, t.ID, stored, result, model)
}

// contain separates a trial's own failure, a panic included, from the errors
// that a retry may mend.
func contain(ctx context.Context, compute func() error) (failure *study.Failure, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			activity.GetLogger(ctx).Error("panic", "cause", cause, "stack", string(debug.Stack()))
			failure, err = &study.Failure{Cause: fmt.Errorf("panic: %v", cause)}, nil
		}
	}()
	err = compute()
	if failure, own := errors.AsType[*study.Failure](err); own {
		return failure, nil
	}
	return nil, err
}
