package executor

import (
	"context"
	"sync"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// loan is the GPUs that a pack has been lent. It implements study.Turn.
type loan struct {
	pool     *gpuPool
	amount   float64
	ordinals []int
	devices  []*gpu.Device
	// before is closed, for each device, once the pack that last handed it over has left it.
	before []<-chan struct{}
	// handOver frees what else the next pack needs in order to load.
	handOver func()

	returned, ended sync.Once
	left            chan struct{}
}

func (p *gpuPool) lend(ordinals []int, amount float64) *loan {
	l := &loan{pool: p, amount: amount, ordinals: ordinals, handOver: func() {}, left: make(chan struct{})}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, ordinal := range ordinals {
		l.devices = append(l.devices, p.devices[ordinal])
		if left := p.leaving[ordinal]; left != nil {
			l.before = append(l.before, left)
		}
	}
	return l
}

func (l *loan) Await(ctx context.Context) error {
	for _, left := range l.before {
		select {
		case <-left:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (l *loan) NearlyOver() {
	if l.amount != 1 { // those that share a device overlap anyway
		return
	}
	l.returned.Do(func() {
		l.pool.mu.Lock()
		l.pool.leaving[l.ordinals[0]] = l.left
		l.pool.mu.Unlock()
		l.giveBack()
		l.handOver()
	})
}

func (l *loan) Over() {
	l.NearlyOver()
	l.ended.Do(func() { close(l.left) })
}

// end is for a pack that is done with the devices, whether or not it got its turn.
func (l *loan) end() {
	l.returned.Do(l.giveBack)
	l.ended.Do(func() { close(l.left) })
}

// giveBack keeps a lost device out of the pool.
func (l *loan) giveBack() {
	for i, device := range l.devices {
		if device.Err() == nil {
			l.pool.release(l.ordinals[i:i+1], l.amount)
		}
	}
}

// midTurn is the turn of a pack that has more to train afterwards, and so keeps the device.
type midTurn struct{ study.Turn }

func (midTurn) NearlyOver() {}
func (midTurn) Over()       {}
