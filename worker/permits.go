package worker

import (
	"context"
	"sync"
	"time"

	sdk "go.temporal.io/sdk/worker"
)

// permits says how many packs a worker takes from a pool: one for each slot, and one
// more for each pack that is about to leave its slot or is only uploading. So the next
// pack is at hand in time, and yet no worker holds long packs that another could run.
type permits struct {
	mu sync.Mutex
	// free may be below 0 for a while, after a spare permit has been taken back.
	free int
	// freed is closed, and replaced, when a permit may have become available.
	freed chan struct{}
	// None is given while the worker has stepped aside, or rests after declining something.
	aside      bool
	restsUntil time.Time
	lastRest   time.Duration
}

// A rest doubles with each refusal in a row. So a worker that cannot serve a run leaves
// it to the others, and loses little of its time for the runs that it can serve.
const shortestRest, longestRest = 50 * time.Millisecond, 3 * time.Second

func newPermits(slots int) *permits { return &permits{free: slots, freed: make(chan struct{})} }

func (p *permits) add(count int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free += count
	close(p.freed)
	p.freed = make(chan struct{})
}

func (p *permits) setAside(aside bool) {
	p.mu.Lock()
	p.aside = aside
	p.mu.Unlock()
	p.add(0)
}

func (p *permits) rest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastRest = min(max(2*p.lastRest, shortestRest), longestRest)
	p.restsUntil = time.Now().Add(p.lastRest)
	time.AfterFunc(p.lastRest, func() { p.add(0) })
}

func (p *permits) served() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastRest = 0
}

// take returns a permit, or else nil and a channel that says when to try again.
func (p *permits) take() (*sdk.SlotPermit, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.free <= 0 || p.aside || time.Now().Before(p.restsUntil) {
		return nil, p.freed
	}
	p.free--
	return &sdk.SlotPermit{}, nil
}

// The methods below are those of a SlotSupplier.

func (p *permits) ReserveSlot(ctx context.Context, _ sdk.SlotReservationInfo) (*sdk.SlotPermit, error) {
	for {
		permit, freed := p.take()
		if permit != nil {
			return permit, nil
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (p *permits) TryReserveSlot(sdk.SlotReservationInfo) *sdk.SlotPermit {
	permit, _ := p.take()
	return permit
}

func (p *permits) ReleaseSlot(sdk.SlotReleaseInfo) { p.add(1) }

func (p *permits) MarkSlotUsed(sdk.SlotMarkUsedInfo) {}

// MaxSlots is 0 for a number that changes.
func (p *permits) MaxSlots() int { return 0 }

// tuner returns a tuner that takes activities by these permits.
func (p *permits) tuner() (sdk.WorkerTuner, error) {
	defaults, err := sdk.NewFixedSizeTuner(sdk.FixedSizeTunerOptions{})
	if err != nil {
		return nil, err
	}
	return sdk.NewCompositeTuner(sdk.CompositeTunerOptions{
		ActivitySlotSupplier:        p,
		WorkflowSlotSupplier:        defaults.GetWorkflowTaskSlotSupplier(),
		LocalActivitySlotSupplier:   defaults.GetLocalActivitySlotSupplier(),
		NexusSlotSupplier:           defaults.GetNexusSlotSupplier(),
		SessionActivitySlotSupplier: defaults.GetSessionActivitySlotSupplier(),
	})
}
