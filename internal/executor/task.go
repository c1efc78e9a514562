package executor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// task is one trial of a pack that is under way.
type task struct {
	*execution
	scheduler.Item
	beat        protocol.Position
	checkpoints *repo.Checkpoints
	struck      bool
	started     time.Time
}

func (t *task) reached(ctx context.Context, epoch int, saved bool) {
	t.beat.Epoch = epoch
	t.Observer.At(t.beat)
	if saved {
		t.forgive(ctx)
	}
}

func (t *task) tooLarge() *study.Failure {
	budget := float64(t.executor.config.Memory)
	if t.Bytes <= budget {
		return nil
	}
	return &study.Failure{Cause: fmt.Errorf("it needs about %s of memory, and the worker's budget is %s; see --memory", phrase.Bytes(t.Bytes), phrase.Bytes(budget))}
}

// end saves and counts a result with its model, or else a failure.
func (t *task) end(ctx context.Context, result *trial.Result, model artifacts.Bundle, failure *study.Failure) error {
	if failure != nil {
		failed := &trial.Result{Status: trial.Failed, Error: failure.Error()}
		if result.Is(trial.Running) { // its curves may show what went wrong
			failed.Epochs = result.Epochs
			failed.EpochNumbers = result.EpochNumbers
		}
		result = failed
		t.Observer.Failed(failure)
	}
	t.stamp(result)
	t.Observer.Computed(result.Status)
	if err := t.workspace.Save(ctx, t.ID, result, model); err != nil {
		return err
	}
	outcome := t.Run.OutcomeOf(t.ID, result)
	t.count(outcome)
	t.leaveBoard(ctx, outcome)
	if failure != nil {
		t.clearStrikes()
	} else if !t.Keep || !result.Is(trial.OK) {
		t.checkpoints.Drop()
	}
	return nil
}

// stamp says when and where a result was computed. It leaves one that has been stamped.
func (t *task) stamp(result *trial.Result) {
	if result != nil && result.Finished.IsZero() {
		result.Finished = time.Now()
		result.Started = cmp.Or(t.started, result.Finished)
		result.Worker = t.executor.config.Name
	}
}

func (t *task) count(outcome *trial.Outcome) {
	if outcome.Status == trial.Failed {
		t.Observer.Note(protocol.FailureNote(t.Pack.Dataset, outcome.Error))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress.Failures.Add(scheduler.FailuresOf(outcome))
	if !t.Provisional {
		scheduler.Count(&t.progress.Trials, outcome.Status, outcome.Reused)
	}
}
