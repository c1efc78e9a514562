package executor

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/scheduler"
)

// lease is a pack's share of the worker.
type lease struct {
	executor  *Executor
	claim     memory.Claim
	slots     int64 // that it holds
	hasMemory bool
	// share is that of the pack's trials which the budget can hold at once.
	share float64
}

// admit waits for a pack's slots, and for the memory that it asks for or is estimated to need.
// Packs that read the same inputs are charged for them once.
func (e *Executor) admit(ctx context.Context, pack *scheduler.Pack, need protocol.Resources) (*lease, error) {
	budget := float64(e.config.Memory)
	shared := int64(pack.DataBytes)
	all := max(int64(min(pack.Bytes(), budget)), need.Memory)
	l := &lease{executor: e, claim: memory.Claim{Key: pack.DataKey, Shared: shared, Own: all - shared}, share: 1}
	if pack.Others > 0 {
		l.share -= max(0, pack.Bytes()-budget) / pack.Others
	}
	return l, l.hold(ctx, int64(need.CPUs))
}

// hold lets go before it waits, so that two packs that both want more cannot deadlock.
func (l *lease) hold(ctx context.Context, slots int64) error {
	l.release()
	if err := l.executor.slots.Acquire(ctx, slots); err != nil {
		return err
	}
	l.executor.addBusy(slots)
	l.slots = slots
	if err := l.executor.memory.Acquire(ctx, l.claim); err != nil {
		l.releaseSlots()
		return err
	}
	l.hasMemory = true
	return nil
}

func (l *lease) release() {
	if l.hasMemory {
		l.executor.memory.Release(l.claim)
		l.hasMemory = false
	}
	l.releaseSlots()
}

func (l *lease) releaseSlots() {
	l.executor.addBusy(-l.slots)
	l.executor.slots.Release(l.slots)
	l.slots = 0
}
