package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// task is one trial of a pack that has been admitted.
type task struct {
	*lease
	planner.Item
	dataset string
	runner  registry.Runner
	beat    protocol.Heartbeat
}

// eachTrial loads a pack and passes its trials to do. A lost pack is done at
// once: Collect finds its trials missing, and the workflow plans them again.
func (j *job) eachTrial(ctx context.Context, in protocol.PackRef, progress *protocol.Progress, do func(task) error) error {
	var pack planner.Pack
	if _, err := j.ledger.Found(artifacts.ReadJSON(ctx, j.config.Store, j.run.Keys().Pack(in.List, in.Pack), &pack)); err != nil {
		return err
	}
	l, err := j.admit(ctx, &pack)
	if l != nil {
		defer l.release()
	}
	runner := j.study.NewRunner(j.ledger, j.run, j.cache)
	for i := 0; i < len(pack.Items) && err == nil; i++ {
		t := task{l, pack.Items[i], pack.Dataset, runner, protocol.Heartbeat{Trial: pack.Items[i].ID, Number: i + 1, Of: len(pack.Items)}}
		if j.heartbeat.Store(new(t.beat)); ctx.Err() != nil {
			return ctx.Err()
		}
		err = do(t)
	}
	progress.Done, progress.Notes = pack.Seconds, j.notes
	return err
}

// prepare stores what a pack's trials share. A trial's own failure is left for
// train to meet again and record.
func (j *job) prepare(ctx context.Context, in protocol.PackRef) (progress protocol.Progress, err error) {
	err = j.eachTrial(ctx, in, &progress, func(t task) error {
		_, err := contain(ctx, func() error {
			return t.guard(ctx, t.ID, func(func()) error { return t.runner.Prepare(ctx, t.Trial) })
		})
		return err
	})
	return progress, err
}

// train stores each result as soon as it is known, so a retry skips those.
func (j *job) train(ctx context.Context, in protocol.PackRef) (progress protocol.Progress, err error) {
	if j.run.Spec.Device != sweep.CPU {
		return progress, unusable("the sweep asks for the device %s, which this worker does not have", j.run.Spec.Device)
	}
	err = j.eachTrial(ctx, in, &progress, func(t task) error {
		result, err := t.result(ctx)
		if err == nil {
			j.run.Tally(&progress, t.Trial, result)
		}
		if result.Status() == ledger.Failed {
			j.note(analysis.FailureNote(t.dataset, result))
		}
		return err
	})
	return progress, err
}

func (t task) result(ctx context.Context) (ledger.Result, error) {
	stored, err := t.ledger.Lookup(ctx, t.run, t.ID)
	if err == nil && stored.Result == nil && activity.GetInfo(ctx).Attempt > 1 {
		stored.Result, err = t.ledger.Failure(ctx, t.run, t.ID)
	}
	if err != nil || stored.Result != nil {
		return stored.Result, err
	}
	var result ledger.Result
	var model artifacts.Bundle
	checkpoints := t.ledger.Checkpoints(t.run, t.run.Spec.Lineage(t.Trial, t.study.Length), t.ID, t.config.CheckpointEvery)
	failure, err := contain(ctx, func() (err error) {
		result, model, err = t.compute(ctx, checkpoints)
		return err
	})
	if err != nil {
		return nil, err
	}
	status := cmp.Or(result.Status(), ledger.Failed)
	activity.GetMetricsHandler(ctx).WithTags(map[string]string{"status": status}).Counter("pcsweep_trials").Inc(1)
	// What is finished is stored even if the worker is stopping.
	if ctx = context.WithoutCancel(ctx); failure != nil {
		result, err = t.ledger.Save(ctx, t.run, t.ID, stored, ledger.Result{"status": ledger.Failed, "error": failure.Error()}, nil)
		return result, errors.Join(err, t.ledger.ClearStrikes(ctx, t.ID))
	}
	if result, err = t.ledger.Save(ctx, t.run, t.ID, stored, result, model); err != nil {
		return nil, err
	}
	return result, checkpoints.Drop(ctx)
}

func (t task) compute(ctx context.Context, checkpoints *ledger.Checkpoints) (result ledger.Result, model artifacts.Bundle, err error) {
	if budget := float64(t.config.Memory); t.Bytes > budget {
		return nil, nil, &study.Failure{Cause: fmt.Errorf("it needs about %s of memory, and the worker's budget is %s; see --memory",
			render.Bytes(t.Bytes), render.Bytes(budget))}
	}
	err = t.guard(ctx, t.ID, func(alive func()) (err error) {
		checkpoints.Reached = func(epoch int, saved bool) {
			t.beat.Epoch = epoch
			if t.heartbeat.Store(new(t.beat)); saved {
				alive()
			}
		}
		result, model, err = t.runner.Run(ctx, t.Trial, checkpoints)
		return err
	})
	return result, model, err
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
