package activities

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/sdk/activity"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/study"
)

// A trial that has been running when this many processes died in a row runs
// alone, so that no other shares its blame; after more, it has failed.
const (
	strikesToIsolate = 2
	strikesToFail    = 4
)

// lease is a pack's share of the worker.
type lease struct {
	*job
	claim memory.Claim
	slots int64 // 0 while it holds nothing
}

// admit waits for a slot and for the memory that a pack is estimated to need. Packs
// that read the same inputs are charged for them once.
func (j *job) admit(ctx context.Context, pack *planner.Pack) (*lease, error) {
	if budget := float64(j.config.Memory); pack.DataBytes > budget {
		return nil, format.Errorf("the data set %q needs about %s of memory on a worker, whose budget is %s; give it more with --memory, or use less data",
			pack.Dataset, render.Bytes(pack.DataBytes), render.Bytes(budget))
	}
	shared := int64(pack.DataBytes)
	l := &lease{job: j, claim: memory.Claim{Key: pack.DataKey, Shared: shared, Own: int64(min(pack.Bytes(), float64(j.config.Memory))) - shared}}
	return l, l.hold(ctx, 1)
}

// hold lets go before it waits, so that two packs that both want more cannot deadlock.
func (l *lease) hold(ctx context.Context, slots int64) error {
	l.release()
	if err := l.Activities.slots.Acquire(ctx, slots); err != nil {
		return err
	}
	l.busy.Add(slots)
	if err := l.memory.Acquire(ctx, l.claim); err != nil {
		l.releaseSlots(slots)
		return err
	}
	l.slots = slots
	return nil
}

func (l *lease) release() {
	if l.slots > 0 {
		l.memory.Release(l.claim)
		l.releaseSlots(l.slots)
		l.slots = 0
	}
}

func (l *lease) releaseSlots(slots int64) {
	l.busy.Add(-slots)
	l.Activities.slots.Release(slots)
}

// guard runs one trial's work so that a crash of the process counts against it.
// That costs the store a few requests, so it starts only once something has died.
// compute calls alive when it has saved progress, which no crashing trial can do forever.
func (l *lease) guard(ctx context.Context, trial string, compute func(alive func()) error) error {
	if activity.GetInfo(ctx).Attempt == 1 && !l.run.AfterCrash {
		return compute(func() {})
	}
	strikes, err := l.ledger.Strikes(ctx, trial)
	if err != nil {
		return err
	} else if strikes >= strikesToFail {
		return &study.Failure{Cause: fmt.Errorf("its worker died %d times in a row while running it; it may need more memory", strikes)}
	}
	slots := l.slots
	if strikes >= strikesToIsolate {
		if err := l.hold(ctx, int64(l.config.Slots)); err != nil {
			return err
		}
	}
	if err := l.ledger.Strike(ctx, trial); err != nil {
		return err
	}
	pardon := func() error { return l.ledger.ClearStrikes(context.WithoutCancel(ctx), trial) }
	err = compute(func() { _ = errors.Join(pardon(), l.ledger.Strike(ctx, trial)) }) // a store that is away fails the next save
	if err = errors.Join(err, pardon()); err == nil && l.slots != slots {
		return l.hold(ctx, slots)
	}
	return err
}
