// Package search chooses the configurations that a sweep tries. It does no input or output.
package search

import (
	"cmp"
	"fmt"
)

// Observation is a point that was proposed, and how it fared.
type Observation struct {
	Point Point
	Loss  float64 // lower is better; +Inf for diverged or failed; NaN while pending
	// Noise is the standard error of Loss, from the spread between seeds. It is 0 where that is unknown.
	Noise float64
	// Others has the losses on any further metrics, and Excess has for each constraint how far
	// it is exceeded, which is at most 0 where it holds. They are set only if Loss is finite.
	Others, Excess []float64
}

// Sampler proposes points. It keeps no state: its answers depend on its seed and its arguments alone.
type Sampler interface {
	// Propose returns up to n new points, given all earlier ones in order. It returns fewer only when the space is used up.
	// Asking for several at once gives the same points as asking for one at a time with the earlier ones pending.
	Propose(s Space, history []Observation, n int) []Point
	// Batch says how many points may be proposed at once after `done`, of `total`: all that are left for a sampler that ignores losses.
	Batch(done, total int) int
}

// New returns the sampler "random", "sobol", "tpe" or "gp". Only the last two have a batch size, and 0 means the default.
func New(algorithm string, seed int64, batch int) (Sampler, error) {
	if batch < 0 {
		return nil, fmt.Errorf("search batch %d is negative; give 1 or more, or leave it out", batch)
	}
	switch algorithm {
	case "random":
		return random{seed}, nil
	case "sobol":
		return sobol{seed}, nil
	case "tpe":
		return tpe{seed, cmp.Or(batch, defaultBatch)}, nil
	case "gp":
		return gpSampler{seed, cmp.Or(batch, defaultBatch)}, nil
	}
	return nil, fmt.Errorf("unknown search algorithm %q; use random, sobol, tpe or gp", algorithm)
}
