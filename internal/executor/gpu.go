package executor

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/pcsweep/pcsweep/pcacore/gpu"
)

// A GPU is shared out in this many parts. Shares are rounded down, so that three thirds fit.
const wholeGPU = 1000

// gpuPool lends GPUs, whole or in shares, in order of arrival.
type gpuPool struct {
	devices     []*gpu.Device
	turn, freed chan struct{}

	mu   sync.Mutex
	free []int // parts of each device
	// leaving is closed, for a device that was handed over early, once that pack has left it.
	leaving map[int]<-chan struct{}
}

func newGPUPool(devices []*gpu.Device) *gpuPool {
	return &gpuPool{
		devices: devices, turn: make(chan struct{}, 1), freed: make(chan struct{}, 1),
		free: slices.Repeat([]int{wholeGPU}, len(devices)), leaving: map[int]<-chan struct{}{},
	}
}

// lazyGPUs opens the GPUs on first use.
func lazyGPUs(open func() ([]*gpu.Device, error)) func() (*gpuPool, error) {
	return sync.OnceValues(func() (*gpuPool, error) {
		if open == nil {
			return nil, errors.New("it was not started with --device cuda")
		}
		devices, err := open()
		return newGPUPool(devices), err
	})
}

// split returns the number of devices that an amount of GPUs lies on, and the parts that it takes of each.
func split(amount float64) (count, parts int) {
	return int(math.Ceil(amount)), int(min(amount, 1) * wholeGPU)
}

// acquire waits for an amount of GPUs, and returns their ordinals.
func (p *gpuPool) acquire(ctx context.Context, amount float64) ([]int, error) {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		if ordinals := p.take(amount); ordinals != nil {
			return ordinals, nil
		}
		select {
		case <-p.freed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// take prefers the fullest devices that have room, which leaves whole ones for those who need them.
// Among equals, it prefers those that no pack is still leaving.
func (p *gpuPool) take(amount float64) []int {
	count, parts := split(amount)
	p.mu.Lock()
	defer p.mu.Unlock()
	var ordinals []int
	for ordinal, free := range p.free {
		if free >= parts {
			ordinals = append(ordinals, ordinal)
		}
	}
	if len(ordinals) < count {
		return nil
	}
	slices.SortStableFunc(ordinals, func(a, b int) int { return cmp.Or(p.free[a]-p.free[b], p.stillOn(a)-p.stillOn(b)) })
	for _, ordinal := range ordinals[:count] {
		p.free[ordinal] -= parts
	}
	return ordinals[:count]
}

// stillOn counts the packs that have handed a device over and not yet left it. The caller holds the lock.
func (p *gpuPool) stillOn(ordinal int) int {
	left, handedOver := p.leaving[ordinal]
	if !handedOver {
		return 0
	}
	select {
	case <-left:
		return 0
	default:
		return 1
	}
}

func (p *gpuPool) release(ordinals []int, amount float64) {
	_, parts := split(amount)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, ordinal := range ordinals {
		p.free[ordinal] += parts
	}
	select {
	case p.freed <- struct{}{}:
	default:
	}
}

// available is the most that one pack could have now: the idle devices, or else the largest share of one.
func (p *gpuPool) available() float64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	idle, largest := 0, 0
	for _, free := range p.free {
		idle += free / wholeGPU
		largest = max(largest, free)
	}
	return max(float64(idle), float64(largest)/wholeGPU)
}

// withGPUs waits for the GPUs that the pack needs, and lends them to use.
func (x *execution) withGPUs(ctx context.Context, use func(*loan) error) error {
	pool, err := x.executor.gpus()
	if err != nil {
		return err
	}
	var ordinals []int
	err = x.waitFor(ctx, "a GPU", func(ctx context.Context) (err error) {
		ordinals, err = pool.acquire(ctx, x.need.GPUs)
		return err
	})
	if err != nil {
		return err
	}
	lent := pool.lend(ordinals, x.need.GPUs)
	defer func() {
		lent.end()
		for _, device := range lent.devices {
			if lost := device.Err(); lost != nil && x.executor.config.Lost != nil {
				x.executor.config.Lost(lost)
			}
		}
	}()
	return use(lent)
}
