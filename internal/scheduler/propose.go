package scheduler

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// In rounds, a search that may end early proposes this many at a time if it has no `batch` and its sampler does not care.
const blindBatch = 16

// propose returns the next configurations: those of `include`, then those of `start`, and then the algorithm's.
func (s *State) propose(room int) *trial.Event {
	if s.closed() {
		return nil
	}
	on := s.Spec.On(s.Data.Variant)
	proposal := &trial.Proposal{First: len(s.candidates)}
	size := s.nextBatch()
	if s.Spec.Search.Async {
		size = min(1+(room-1)/s.firstSeeds(), s.budget()-len(s.candidates))
	}
	if included := on.IncludedCount(); len(s.candidates) < included {
		for config := range on.Included() {
			proposal.Configs = append(proposal.Configs, config)
		}
		return &trial.Event{Proposed: proposal}
	}

	space := on.Space()
	for _, point := range s.choose(on, space, size) {
		proposal.Configs = append(proposal.Configs, space.Config(point))
	}
	if proposal.Configs == nil {
		return nil
	}
	return &trial.Event{Proposed: proposal}
}

func (s *State) choose(on *sweep.Spec, space sweep.Space, size int) (points []search.Point) {
	included := s.candidates[:on.IncludedCount()]
	inside := slices.DeleteFunc(slices.Clone(included), func(c *candidate) bool { return space.Locate(c.params) == nil })
	history := s.observe(space, slices.Concat(inside, s.candidates[len(included):]))
	taken := map[string]bool{}
	for _, o := range history {
		taken[o.Point.Key()] = true
	}
	// take reports whether there is room for more.
	take := func(p search.Point) bool {
		if len(points) < size && !taken[p.Key()] {
			taken[p.Key()] = true
			points = append(points, p)
			history = append(history, search.Observation{Point: p, Loss: math.NaN()})
		}
		return len(points) < size
	}

	for _, p := range space.Starts(s.Spec.Search) {
		take(p)
	}
	// The best that is known belongs in this run's tables too, and is likely to cost nothing.
	lessons := s.observeLessons(space)
	if len(lessons) > 0 {
		take(slices.MinFunc(lessons, compareObservations).Point)
	}
	lessons = slices.DeleteFunc(lessons, func(o search.Observation) bool { return taken[o.Point.Key()] })

	sampler := s.sampler(space)
	if sampler == nil {
		for config := range on.Searched() {
			if !take(space.Point(config)) {
				break
			}
		}
		return points
	}
	if len(points) < size {
		for _, p := range sampler.Propose(space.Space, slices.Concat(lessons, history), size-len(points)) {
			take(p)
		}
	}
	// All the rest of a small space has been learnt.
	slices.SortStableFunc(lessons, compareObservations)
	for _, o := range lessons {
		take(o.Point)
	}
	return points
}

// compareObservations puts the feasible first, and then the least loss.
func compareObservations(a, b search.Observation) int {
	worst := func(o search.Observation) float64 { return slices.Max(append([]float64{0}, o.Excess...)) }
	return cmp.Or(cmp.Compare(worst(a), worst(b)), cmp.Compare(a.Loss, b.Loss))
}

// sampler returns nil for a grid.
func (s *State) sampler(space sweep.Space) search.Sampler {
	sampler, _ := search.New(s.algorithm(space), s.Spec.Search.Seed, s.Spec.Search.Batch)
	return sampler
}

func (s *State) algorithm(space sweep.Space) string {
	if s.Spec.Search.Algorithm == sweep.Auto {
		return search.Auto(space.Space, s.Spec.Search.Configurations)
	}
	return s.Spec.Search.Algorithm
}

// nextBatch is the number of configurations that the next round has.
func (s *State) nextBatch() int {
	on := s.Spec.On(s.Data.Variant)
	included := on.IncludedCount()
	if len(s.candidates) < included {
		return included
	}
	size := s.budget() - len(s.candidates)
	if sampler := s.sampler(on.Space()); sampler != nil {
		size = sampler.Batch(len(s.candidates)-included, s.budget()-included)
	}
	if s.Spec.Search.MayEndEarly() {
		size = min(size, cmp.Or(s.Spec.Search.Batch, blindBatch))
	}
	return size
}
