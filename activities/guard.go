package activities

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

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

// wary reports whether something has died. Strikes cost the store a few
// requests a trial, so they start only then.
func (j *job) wary(ctx context.Context) bool {
	return activity.GetInfo(ctx).Attempt > 1 || j.run.AfterCrash
}

// guard runs some trials' work so that a crash counts against each. A trial that
// comes alone is also judged by its strikes so far.
func (l *lease) guard(ctx context.Context, tasks []*task, compute func() error) (err error) {
	if !l.wary(ctx) {
		return compute()
	}
	slots := l.slots
	if len(tasks) == 1 {
		if err := l.judge(ctx, tasks[0].ID); err != nil {
			return err
		}
	}
	err = parallel.Each(len(tasks), func(i int) error {
		tasks[i].struck = true
		return l.ledger.Strike(ctx, tasks[i].ID)
	})
	if err == nil {
		err = compute()
	}
	if !errors.Is(err, gpu.ErrLost) {
		err = errors.Join(err, parallel.Each(len(tasks), func(i int) error { return l.ledger.ClearStrikes(context.WithoutCancel(ctx), tasks[i].ID) }))
	}
	if err == nil && l.slots != slots {
		return l.hold(ctx, slots)
	}
	return err
}

func (l *lease) judge(ctx context.Context, trial string) error {
	switch strikes, err := l.ledger.Strikes(ctx, trial); {
	case err != nil:
		return err
	case strikes >= strikesToFail:
		return &study.Failure{Cause: fmt.Errorf("its worker died %d times in a row while running it; it may need more memory", strikes)}
	case strikes >= strikesToIsolate:
		return l.hold(ctx, int64(l.config.Slots))
	}
	return nil
}

// showLife leaves a trial only its latest strike. It has saved progress, which
// no crashing trial can do forever. A store that is away fails the next save.
func (t *task) showLife(ctx context.Context) {
	if t.struck {
		_ = errors.Join(t.ledger.ClearStrikes(context.WithoutCancel(ctx), t.ID), t.ledger.Strike(ctx, t.ID))
	}
}
