package view

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// withoutRepeats leaves out each configuration whose capped parameter came to the same as a lower value did, on every seed.
// The scheduler leaves out those that the data's size gives away, but the rank itself is known only once a trial has run.
func withoutRepeats(spec *sweep.Spec, summaries []*Summary) []*Summary {
	axis, found := spec.CappedAxis()
	if !found {
		return summaries
	}
	rising := slices.Clone(summaries)
	slices.SortStableFunc(rising, func(a, b *Summary) int { return a.Params.Int(axis.Name) - b.Params.Int(axis.Name) })
	repeats := map[*Summary]bool{}
	previous := map[string]*Summary{} // by the rest of the configuration
	for _, c := range rising {
		rest := maps.Clone(c.Params)
		delete(rest, axis.Name)
		key := fmt.Sprintf("%q", rest)
		if lower := previous[key]; lower != nil && sameCaps(lower.capped, c.capped) {
			repeats[c] = true
		} else {
			previous[key] = c
		}
	}
	return slices.DeleteFunc(slices.Clone(summaries), func(c *Summary) bool { return repeats[c] })
}

// sameCaps reports whether a higher value has some seeds, and has come to the same as a lower one on each of those.
func sameCaps(lower, higher []float64) (same bool) {
	for seed, value := range higher {
		if math.IsNaN(value) {
			continue
		}
		if value != lower[seed] {
			return false
		}
		same = true
	}
	return same
}

// cappedBySeed returns what a capped parameter came to in each trial, however that ended.
func (c *Config) cappedBySeed(spec *sweep.Spec) []float64 {
	axis, found := spec.CappedAxis()
	if !found {
		return nil
	}
	values := NaNs(len(spec.Seeds))
	for _, t := range c.Trials {
		if value, has := t.Result.Number(axis.CappedAs); has {
			values[t.SeedIndex] = value
		}
	}
	return values
}
