package executor

import (
	"context"
	"errors"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Prepare stores what a pack's trials share. A trial's own failure is left for
// Train to meet again and record.
func (e *Executor) Prepare(ctx context.Context, job *Job) (protocol.PackDone, error) {
	done, err := e.execute(ctx, job, oneCore, (*execution).fetchInputs, func(x *execution, ctx context.Context) error {
		return x.inTurn(ctx, (*task).prepare)
	})
	done.Segments = nil // they have no trials for the journal
	return done, err
}

func (t *task) prepare(ctx context.Context) error {
	_, err := t.contain(ctx, func() error { return t.runner.Prepare(ctx, t.Trial) })
	return err
}

// Train computes and stores those of a pack's trials that the store lacks.
func (e *Executor) Train(ctx context.Context, job *Job) (protocol.PackDone, error) {
	return e.execute(ctx, job, job.Run.Spec.Needs(), (*execution).fetchForTraining, (*execution).trainAll)
}

func (x *execution) trainAll(ctx context.Context) error {
	if len(x.tasks) == 0 {
		return nil
	}
	if runner, ok := x.runner.(registry.ProgramRunner); ok {
		return x.runPrograms(ctx, runner)
	}
	if x.Run.Spec.Device != sweep.CUDA {
		return x.inTurn(ctx, (*task).train)
	}
	return x.withGPUs(ctx, func(lent *loan) error {
		if x.afterCrash() { // a crash must be blamed on one pack
			if err := lent.Await(ctx); err != nil {
				return err
			}
		}
		lent.handOver = func() {
			x.lease.releaseSlots() // its memory is still in use
			x.nearlyDone()
		}
		return x.admitted(ctx, func() error { return x.trainTogether(ctx, lent.devices[0], lent) })
	})
}

func (t *task) train(ctx context.Context) error {
	end, err := t.compute(ctx)
	if err != nil {
		return err
	}
	t.mu.Lock()
	t.progress.SharedEpochs += t.checkpoints.Inherited
	t.mu.Unlock()
	return t.end(ctx, end.result, end.model, end.failure)
}

// ending is what a trial gave: a result, perhaps with a model, or else a failure.
type ending struct {
	result  *trial.Result
	model   artifacts.Bundle
	failure *study.Failure
}

func (t *task) compute(ctx context.Context) (end ending, err error) {
	if failure := t.tooLarge(); failure != nil {
		return ending{failure: failure}, nil
	}
	running, stop := t.watchForCancel(ctx)
	defer stop()
	t.started = time.Now()
	for retries := t.Run.Spec.Retries; ; retries-- {
		end.failure, err = t.contain(running, func() (err error) {
			if err := t.findOrigin(running, t.Trial, t.checkpoints, t.trainAlone); err != nil {
				return err
			}
			t.watch(running)
			end.result, end.model, err = t.runner.Run(running, t.Trial, t.checkpoints)
			return err
		})
		if err != nil && ctx.Err() == nil && errors.Is(context.Cause(running), errCancelled) {
			return ending{result: end.result, failure: &study.Failure{Cause: errCancelled}}, nil
		}
		if err != nil || end.failure == nil || retries == 0 {
			return end, err
		}
		t.Observer.Note(t.Pack.Dataset + ": a failed trial was run again, as `retries` allows")
	}
}

var errCancelled = errors.New("it was cancelled with `pcsweep cancel --trial`")

// watchForCancel returns a context that ends once the user cancels this trial. A short trial never asks the store.
func (t *task) watchForCancel(ctx context.Context) (running context.Context, stop func()) {
	const interval = 3 * time.Second
	running, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(interval, func() {
		for {
			if cancelled, _ := t.Repo.Cancelled(running, t.Run, t.ID); cancelled { // a store that is away is asked again
				cancel(errCancelled)
			}
			select {
			case <-time.After(interval):
			case <-running.Done():
				return
			}
		}
	})
	return running, func() {
		timer.Stop()
		cancel(nil)
	}
}
