package sweep

import (
	"slices"
	"time"
)

// The algorithms that the rest of the program tells apart.
const (
	// Grid takes the configurations in the grid's order.
	Grid = "grid"
	// Auto chooses a sampler by the space and the budget.
	Auto = "auto"
	tpe  = "tpe"
)

// The values of `mode`.
const (
	asyncMode  = "async"
	roundsMode = "rounds"
)

const (
	defaultValidation = 0.2
	autoBudget        = 100
	mostAdaptive      = 10_000 // each proposal looks at all those before it
	mostConfirmations = 1000
)

var algorithms = []string{Auto, Grid, "random", "sobol", tpe, "gp"}

// Search says which configurations are tried, where that is not all of the grid in full.
type Search struct {
	Algorithm string `json:"algorithm"`
	// Configurations is the most for each data set, or 0 for the whole grid.
	Configurations int       `json:"configurations,omitempty"`
	Seed           int64     `json:"seed"`
	Batch          int       `json:"batch,omitempty"`
	Stopping       *Stopping `json:"stopping,omitempty"`
	// Async is set if it decides whenever a slot is free, and not once a round has ended.
	Async bool `json:"async,omitempty"`
	// It proposes no more after Time, or once a configuration's score has reached Target.
	Time   time.Duration `json:"time,omitempty"`
	Target *float64      `json:"target,omitempty"`
	// Start has some or all of the values of the first configurations.
	Start []Config `json:"start,omitempty"`
	// Race gives further seeds only to configurations that may still win.
	Race bool `json:"race,omitempty"`
	// Learn lets the sampler see other runs' trials.
	Learn bool `json:"learn,omitempty"`
	// Confirm is the number of fresh seeds on which the winner is scored again.
	Confirm int `json:"confirm,omitempty"`
}

// Adaptive reports whether the sampler learns from results.
func (s *Search) Adaptive() bool { return slices.Contains([]string{Auto, tpe, "gp"}, s.Algorithm) }

// Decides reports whether results steer the search.
func (s *Search) Decides() bool {
	return s.Adaptive() || s.Stopping != nil || s.Race || s.Target != nil || s.Confirm > 0
}

// MayEndEarly reports whether it may try fewer than its configurations.
func (s *Search) MayEndEarly() bool { return s.Time > 0 || s.Target != nil }

// Stepwise reports whether what it trains next depends on how it has gone so far.
func (s *Search) Stepwise() bool {
	return s.Adaptive() || s.Stopping != nil || s.Race || s.MayEndEarly()
}

// Scattered reports whether the finished configurations are no grid, so that
// none need differ from another in just one parameter.
func (s *Spec) Scattered() bool {
	return s.Search != nil && (s.Search.Algorithm != Grid || s.Search.Stepwise())
}

// About describes the search in a line.
func (s *Search) About() string {
	about := s.Algorithm
	if s.Stopping != nil {
		about += ", with " + s.Stopping.about()
	}
	if s.Race {
		about += ", racing seeds"
	}
	return about
}

// FreshSeeds returns those on which a search's winner is confirmed.
func (s *Spec) FreshSeeds() (seeds []int64) {
	if s.Search == nil {
		return nil
	}
	for i := range s.Search.Confirm {
		seeds = append(seeds, slices.Max(s.Seeds)+1+int64(i))
	}
	return seeds
}

// configurations counts those on one data set.
func (s *Spec) configurations(v Variant) float64 {
	on := s.On(v)
	count := on.base().count()
	if s.Search != nil && s.Search.Configurations > 0 {
		count = min(count, float64(s.Search.Configurations))
	}
	return count + on.includedCount()
}
