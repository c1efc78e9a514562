// Package scheduler decides what one data set of a run computes next. It is pure: a
// State takes in events, and gives decisions and packs. It has no store and no clock.
package scheduler

import (
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// State is what the events so far say of one data set of a run.
type State struct {
	// PoolSize is how many packs the pool runs at once, or 0 if that is not known. It decides only how trials are packed.
	PoolSize int
	// HasCheckpoint, if set, tells the trials that may go on from one.
	HasCheckpoint func(sweep.Trial) bool

	Spec *sweep.Spec
	Data sweep.Data

	// outcomes holds the finished and the failed trials, by id.
	outcomes trial.Outcomes
	// Repeats are left out of a plain grid. They are set before any event, from the size of the data.
	Repeats *sweep.Repeats
	// The rest is empty for a plain grid, whose trials follow from the sweep alone.
	candidates []*candidate
	// rungs has the lengths of a candidate's stages, and cuts counts those that halving in rounds has made.
	rungs []int
	cuts  int
	// decisions has the events that a later run of the search may take over, in order.
	decisions []trial.Event
	lessons   *trial.Lessons
	revived   map[string]bool
	elapsed   float64
	concluded bool
	// confirmation has the trials of the candidate confirmed, on fresh seeds.
	confirmation []sweep.Trial
	confirmed    *candidate

	// These are no part of the journal; see Offer.
	packs, room int
	started     map[string]bool
}

// New returns the state before any event.
func New(spec *sweep.Spec, data sweep.Data) *State {
	s := &State{Spec: spec, Data: data, revived: map[string]bool{}}
	if spec.Search != nil {
		s.rungs = spec.Rungs()
	}
	return s
}

// Apply takes in an event. One that repeats an earlier event, or builds on one that is
// missing, changes nothing.
func (s *State) Apply(e trial.Event) {
	switch {
	case e.Finished != nil && s.Outdated(e.Finished):
	case e.Finished != nil:
		// Two attempts at one trial may both report. The first stands, unless it is a failure.
		if before := s.outcomes.Get(e.Finished.Trial); before == nil || before.Status == trial.Failed {
			s.outcomes.Set(e.Finished)
		}
	case e.Lost != "":
		s.outcomes.Delete(e.Lost)
	case e.Elapsed > 0:
		s.elapsed = max(s.elapsed, e.Elapsed)
	case e.Concluded != nil:
		s.conclude(e.Concluded)
	case s.applyDecision(e):
		s.decisions = append(s.decisions, e)
	}
}

// applyDecision reports whether the event has changed anything.
func (s *State) applyDecision(e trial.Event) (changed bool) {
	switch {
	case e.Learned != nil && s.lessons == nil:
		s.lessons = e.Learned
		return true
	case e.Proposed != nil && e.Proposed.First == len(s.candidates) && s.cuts == 0:
		for _, params := range e.Proposed.Configs {
			first := s.Spec.TrialsOf(s.Data, s.Spec.Shortened(params, s.rungs[0]))
			s.candidates = append(s.candidates, &candidate{params: params, trials: [][]sweep.Trial{first}, seeds: s.firstSeeds()})
		}
		return true
	case e.Decided != nil && e.Decided.Rung == s.cuts && s.closed():
		s.cut(e.Decided)
		return true
	}
	for _, g := range e.Granted {
		if g.Candidate < len(s.candidates) && g.Seeds > s.candidates[g.Candidate].seeds {
			s.candidates[g.Candidate].seeds = g.Seeds
			changed = true
		}
	}
	for _, id := range e.Revived {
		changed = s.applyRevival(id) || changed
	}
	for _, a := range e.Advanced {
		changed = s.advance(a) || changed
	}
	return changed
}

func (s *State) cut(cut *trial.Cut) {
	for _, number := range cut.Stopped {
		s.candidates[number].stopped = true
	}
	continued := map[int]bool{}
	for _, number := range cut.Continued {
		continued[number] = true
	}
	s.cuts++
	for number, c := range s.candidates {
		if !c.stopped {
			s.advance(trial.Advance{Candidate: number, Rung: s.cuts, From: number, Continued: continued[number]})
		}
	}
}

func (s *State) advance(a trial.Advance) (changed bool) {
	if max(a.Candidate, a.From) >= len(s.candidates) {
		return false
	}
	c := s.candidates[a.Candidate]
	from := s.candidates[a.From]
	if len(c.trials) != a.Rung || len(from.trials) < a.Rung {
		return false
	}
	if a.Params != nil {
		c.params = a.Params
	}
	params := s.Spec.Shortened(c.params, s.rungs[a.Rung])
	trials := s.Spec.TrialsOf(s.Data, params)
	if a.Continued {
		for i, parent := range from.trials[a.Rung-1] {
			trials[i] = s.Spec.Continued(parent, params)
		}
	}
	c.trials = append(c.trials, trials)
	return true
}

func (s *State) conclude(conclusion *trial.Conclusion) {
	if s.concluded {
		return
	}
	s.concluded = true
	for _, c := range s.candidates {
		c.stopped = c.rung() < s.lastRung()
	}
	if conclusion.Confirm == nil || *conclusion.Confirm >= len(s.candidates) {
		return
	}
	s.confirmed = s.candidates[*conclusion.Confirm]
	for _, seed := range s.Spec.FreshSeeds() {
		s.confirmation = append(s.confirmation, s.Spec.WithSeed(s.confirmed.granted()[0], seed))
	}
}

// budget is the most configurations in all.
func (s *State) budget() int { return s.Spec.TrialsOn(s.Data.Variant) / len(s.Spec.Seeds) }

func (s *State) lastRung() int { return max(0, len(s.rungs)-1) }

// HasOutcomes reports whether any trial has finished or failed.
func (s *State) HasOutcomes() bool { return s.outcomes.Len() > 0 }

// HasDecisions reports whether a search has begun.
func (s *State) HasDecisions() bool { return len(s.decisions) > 0 }

// Outcome returns how a trial ended, or nil if it is unfinished.
func (s *State) Outcome(id string) *trial.Outcome { return s.outcomes.Get(id) }

// Elapsed returns the seconds that count against a search's time limit.
func (s *State) Elapsed() float64 { return s.elapsed }
