package search

import "math/rand/v2"

// random draws each dimension uniformly on its own scale.
type random struct{ seed int64 }

func (x random) Propose(s Space, history []Observation, n int) []Point {
	return propose(s, history, n, x.seed, func(int, *rand.Rand, taken) Point { return nil })
}

func (random) Batch(done, total int) int { return max(total-done, 0) }
