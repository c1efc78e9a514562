package memory

import (
	"context"
	"sync"
)

// Claim is the memory that one piece of work needs.
type Claim struct {
	// Shared bytes are charged once for all the claims that agree on them and
	// on a Key that is not empty.
	Key         string
	Shared, Own int64
}

// Pool admits claims, in order of arrival, for as long as they fit a budget.
type Pool struct {
	turn, freed chan struct{}

	mu      sync.Mutex
	free    int64
	holders map[share]int
}

type share struct {
	key   string
	bytes int64
}

// NewPool returns a pool of a number of bytes.
func NewPool(budget int64) *Pool {
	return &Pool{turn: make(chan struct{}, 1), freed: make(chan struct{}, 1), free: budget, holders: map[share]int{}}
}

// Acquire waits until a claim fits, which one beyond the budget never does.
func (p *Pool) Acquire(ctx context.Context, c Claim) error {
	select {
	case p.turn <- struct{}{}:
		defer func() { <-p.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for !p.take(c) {
		select {
		case <-p.freed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (p *Pool) take(c Claim) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	charge := p.charge(c)
	if charge > p.free {
		return false
	}
	p.free -= charge
	p.holders[share{c.Key, c.Shared}]++
	return true
}

// Free returns the bytes that no claim holds.
func (p *Pool) Free() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.free
}

// Release gives back a claim that was acquired.
func (p *Pool) Release(c Claim) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := share{c.Key, c.Shared}
	p.holders[s]--
	if p.holders[s] == 0 {
		delete(p.holders, s)
	}
	p.free += p.charge(c)
	select {
	case p.freed <- struct{}{}:
	default:
	}
}

// charge is what a claim adds to the others that are held.
func (p *Pool) charge(c Claim) int64 {
	if c.Key != "" && p.holders[share{c.Key, c.Shared}] > 0 {
		return c.Own
	}
	return c.Shared + c.Own
}
