package executor

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// train is Runner.Run on some device, without the model.
type train func(context.Context, sweep.Trial, *repo.Checkpoints) (*trial.Result, error)

func (x *execution) checkpointsOf(t sweep.Trial) *repo.Checkpoints {
	return x.workspace.Checkpoints(x.Run.Spec.Lineage(t, x.Study.Length), t.ID, x.executor.config.CheckpointEvery)
}

// storedOrigin returns the state that a continued trial starts from, if the store has that.
func (x *execution) storedOrigin(ctx context.Context, t sweep.Trial) (artifacts.Bundle, error) {
	parent := x.Run.Spec.Parent(t)
	return x.checkpointsOf(parent).LoadLast(ctx, parent.Params.Int(x.Study.Length))
}

// findOrigin gives a continued trial the state that it starts from. If that is gone, as when its parent was
// reused, the parent is trained again. So the trial's result never depends on what the store happens to have.
func (x *execution) findOrigin(ctx context.Context, t sweep.Trial, checkpoints *repo.Checkpoints, run train) (err error) {
	if t.Earlier == nil || checkpoints.Origin != nil {
		return nil
	}
	if checkpoints.Origin, err = x.storedOrigin(ctx, t); err != nil || checkpoints.Origin != nil {
		return err
	}
	parent := x.Run.Spec.Parent(t)
	again := x.checkpointsOf(parent)
	again.Keep = true
	again.StateOnly = true
	if err := x.findOrigin(ctx, parent, again, run); err != nil {
		return err
	}
	result, err := run(ctx, parent, again)
	if err != nil {
		return err
	}
	if !result.Is(trial.OK) {
		return study.Fail(fmt.Errorf("the trial that it goes on from has %s", result.Status))
	}
	checkpoints.Origin, err = again.Load(ctx, parent.Params.Int(x.Study.Length))
	again.Drop()
	return err
}

func (x *execution) trainAlone(ctx context.Context, t sweep.Trial, checkpoints *repo.Checkpoints) (*trial.Result, error) {
	result, _, err := x.runner.Run(ctx, t, checkpoints)
	return result, err
}
