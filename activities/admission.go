package activities

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/render"
)

// lease is a pack's share of the worker.
type lease struct {
	*job
	claim memory.Claim
	slots int64 // 0 while it holds nothing
	// share is that of the pack's trials which the budget can hold at once.
	share float64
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
	if l.share = 1; pack.Others > 0 {
		l.share -= max(0, pack.Bytes()-float64(j.config.Memory)) / pack.Others
	}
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
