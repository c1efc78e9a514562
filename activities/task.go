package activities

import (
	"cmp"
	"context"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/study"
)

// task is one trial of a pack that has been admitted.
type task struct {
	*lease
	planner.Item
	dataset string
	beat    protocol.Heartbeat

	stored      ledger.Stored
	checkpoints *ledger.Checkpoints
	struck      bool
}

// begin reports whether the trial is to be computed. If not, it has been counted.
func (t *task) begin(ctx context.Context) (wanted bool, err error) {
	t.stored, err = t.ledger.Lookup(ctx, t.run, t.ID)
	if err == nil && t.stored.Result == nil && activity.GetInfo(ctx).Attempt > 1 {
		t.stored.Result, err = t.ledger.Failure(ctx, t.run, t.ID)
	}
	if err != nil {
		return false, err
	} else if t.stored.Result != nil {
		t.count(t.stored.Result)
		return false, nil
	}
	if failure := t.tooLarge(); failure != nil {
		return false, t.end(ctx, nil, nil, failure)
	}
	t.checkpoints = t.ledger.Checkpoints(t.run, t.run.Spec.Lineage(t.Trial, t.study.Length), t.ID, t.config.CheckpointEvery)
	t.checkpoints.Keep = t.Keep
	t.checkpoints.Reached = func(epoch int, saved bool) {
		t.beat.Epoch = epoch
		if t.heartbeat.Store(new(t.beat)); saved {
			t.showLife(ctx)
		}
	}
	return true, nil
}

func (t *task) tooLarge() *study.Failure {
	budget := float64(t.config.Memory)
	if t.Bytes <= budget {
		return nil
	}
	return &study.Failure{Cause: fmt.Errorf("it needs about %s of memory, and the worker's budget is %s; see --memory", render.Bytes(t.Bytes), render.Bytes(budget))}
}

// end stores and counts a result or a failure, even if the worker is stopping.
func (t *task) end(ctx context.Context, result ledger.Result, model artifacts.Bundle, failure *study.Failure) error {
	status := cmp.Or(result.Status(), ledger.Failed)
	activity.GetMetricsHandler(ctx).WithTags(map[string]string{"status": status}).Counter("pcsweep_trials").Inc(1)
	if ctx = context.WithoutCancel(ctx); failure != nil {
		logPanic(ctx, failure)
		result, model = ledger.Result{"status": ledger.Failed, "error": failure.Error()}, nil
	}
	result, err := t.ledger.Save(ctx, t.run, t.ID, t.stored, result, model)
	if err != nil {
		return err
	}
	if t.count(result); failure != nil {
		return t.ledger.ClearStrikes(ctx, t.ID)
	}
	if t.Keep && result.Status() == ledger.OK {
		return nil
	}
	return t.checkpoints.Drop(ctx)
}

func (t *task) count(result ledger.Result) {
	if result.Status() == ledger.Failed {
		t.note(analysis.FailureNote(t.dataset, result))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.Provisional {
		t.run.Tally(&t.progress, t.Trial, result)
	}
}
