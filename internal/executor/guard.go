package executor

import (
	"context"
	"errors"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// A trial that has been running when this many processes or GPUs died in a row
// runs alone, so that no other shares its blame; after more, it has failed.
const (
	strikesToIsolate = 2
	strikesToFail    = 4
)

// afterCrash reports whether something has died. Strikes cost the store a few
// requests a trial, so they start only then.
func (j *Job) afterCrash() bool { return j.Retried || j.Run.AfterCrash }

// guard runs some trials' work so that a crash counts against each. A trial that
// comes alone is also judged by its strikes so far.
func (x *execution) guard(ctx context.Context, tasks []*task, compute func() error) error {
	if !x.afterCrash() {
		return compute()
	}
	slots := x.lease.slots
	if len(tasks) == 1 {
		if err := x.judge(ctx, tasks[0].ID); err != nil {
			return err
		}
	}
	err := parallel.Each(len(tasks), func(i int) error {
		tasks[i].struck = true
		return x.Repo.Strike(ctx, tasks[i].ID)
	})
	if err == nil {
		err = compute()
	}
	if !errors.Is(err, gpu.ErrLost) {
		clearErr := parallel.Each(len(tasks), func(i int) error { return x.Repo.ClearStrikes(context.WithoutCancel(ctx), tasks[i].ID) })
		err = errors.Join(err, clearErr)
	}
	if err == nil && x.lease.slots != slots {
		return x.lease.hold(ctx, slots)
	}
	return err
}

func (x *execution) judge(ctx context.Context, trial string) error {
	strikes, err := x.Repo.Strikes(ctx, trial)
	switch {
	case err != nil:
		return err
	case strikes >= strikesToFail:
		return &study.Failure{Cause: fmt.Errorf("its worker died %d times in a row while running it; it may need more memory", strikes)}
	case strikes >= strikesToIsolate:
		return x.lease.hold(ctx, int64(x.executor.config.Slots))
	}
	return nil
}

// contain runs one trial's work under the guard, and separates its own failure from other errors.
func (t *task) contain(ctx context.Context, work func() error) (*study.Failure, error) {
	return study.Contain(func() error { return t.guard(ctx, []*task{t}, work) })
}

// forgive leaves a trial only its latest strike. It has saved progress, which
// no crashing trial can do forever. A store that is away fails the next save.
func (t *task) forgive(ctx context.Context) {
	if t.struck {
		_ = errors.Join(t.Repo.ClearStrikes(context.WithoutCancel(ctx), t.ID), t.Repo.Strike(ctx, t.ID))
	}
}

// clearStrikes is for a trial that has failed. Until the store has that failure, the
// strikes must stay, or the trial would get to kill as many workers again.
func (t *task) clearStrikes() {
	if t.afterCrash() {
		t.workspace.CleanUp(func(ctx context.Context) error { return t.Repo.ClearStrikes(ctx, t.ID) })
	}
}
