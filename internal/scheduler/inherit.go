package scheduler

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Inherited returns the events that a new run takes over from an earlier run of the same search: its
// decisions, and the trials that it stopped. A trial that failed there is tried again, and whatever
// it gives then, the search keeps the way that it has already gone.
// whole is set if that leaves it nothing to decide.
func (s *State) Inherited(earlier *State) (events []trial.Event, whole bool) {
	// Where nothing worked, the decisions were blind.
	if !s.SameSearch(earlier) || !earlier.hasScore() {
		return nil, false
	}
	next := New(s.Spec, s.Data)
	if earlier.elapsed > 0 {
		events = append(events, trial.Event{Elapsed: earlier.elapsed})
		next.Apply(events[0])
	}
	for _, decision := range earlier.decisions {
		if s.Spec.Search.Async {
			decision = next.withinBudget(decision)
		} else if !next.wouldMake(decision, earlier) {
			break
		}
		next.Apply(decision)
	}
	events = append(events, next.decisions...)
	for _, id := range next.Unfinished() {
		if outcome := earlier.outcomes.Get(id); outcome != nil && outcome.Status == trial.Stopped {
			reused := *outcome
			reused.Reused = true
			events = append(events, trial.Event{Finished: &reused})
		}
	}
	return events, next.decided() || earlier.concluded && s.sameBudget(earlier)
}

// withinBudget leaves out the configurations that a smaller budget has no room for. Later decisions on those change nothing.
func (s *State) withinBudget(decision trial.Event) trial.Event {
	if decision.Proposed == nil {
		return decision
	}
	kept := *decision.Proposed
	kept.Configs = kept.Configs[:min(len(kept.Configs), s.budget()-len(s.candidates))]
	if len(kept.Configs) == 0 {
		return trial.Event{}
	}
	return trial.Event{Proposed: &kept}
}

// Retraced returns the decisions that lead a new search to a trace.
func (s *State) Retraced(trace *sweep.Trace) []trial.Event {
	next := New(s.Spec, s.Data)
	for rest := trace.Candidates; len(rest) > 0; {
		proposal := &trial.Proposal{First: len(next.candidates)}
		size := min(max(next.nextBatch(), 1), len(rest))
		for _, c := range rest[:size] {
			proposal.Configs = append(proposal.Configs, c.Params)
		}
		rest = rest[size:]
		next.Apply(trial.Event{Proposed: proposal})
	}
	for rung := range trace.Rung {
		cut := &trial.Cut{Rung: rung}
		for number, c := range trace.Candidates {
			if c.Stopped && len(c.Losses) == rung+1 {
				cut.Stopped = append(cut.Stopped, number)
			}
		}
		next.Apply(trial.Event{Decided: cut})
	}
	return next.decisions
}

// wouldMake reports whether a decision fits this search in rounds, whose budget may differ from the earlier one's.
func (s *State) wouldMake(decision trial.Event, earlier *State) bool {
	switch {
	case decision.Learned != nil:
		return true
	case decision.Proposed != nil:
		return len(s.candidates) < s.budget() && len(decision.Proposed.Configs) == s.nextBatch()
	case decision.Decided != nil && len(decision.Decided.Stopped) == s.running():
		return false // none had a score, which is no choice among them
	}
	return s.sameBudget(earlier) || decision.Granted != nil && s.Spec.Search.MayEndEarly()
}

func (s *State) sameBudget(earlier *State) bool {
	now := s.Spec.Search
	before := earlier.Spec.Search
	return s.budget() == earlier.budget() && now.Time == before.Time && reflect.DeepEqual(now.Target, before.Target)
}

func (s *State) hasScore() bool {
	for outcome := range s.outcomes.All() {
		if outcome.Score != nil || outcome.Status == trial.Stopped {
			return true
		}
	}
	return false
}

// SameSearch reports whether an earlier search differs from this one in its budget at most.
func (s *State) SameSearch(earlier *State) bool {
	if s.Spec.Search == nil || earlier.Spec.Search == nil || s.settings() != earlier.settings() {
		return false
	}
	// Ids cover the rest: the split, the device and a command's code.
	for _, c := range earlier.candidates {
		trials := s.Spec.TrialsOf(s.Data, c.trials[0][0].Params)
		if !slices.EqualFunc(trials, c.trials[0], func(a, b sweep.Trial) bool { return a.ID == b.ID }) {
			return false
		}
	}
	return true
}

// settings describes all that steers a search, but for its budget.
func (s *State) settings() string {
	search := *s.Spec.Search
	search.Configurations = 0
	search.Time = 0
	search.Target = nil
	search.Confirm = 0
	parts := []any{search, s.Spec.Metric, s.Spec.Goal, s.Spec.Seeds, s.Data.Hash, s.Spec.Exclude, s.Spec.Include, s.Spec.Reduce == sweep.BestEpoch}
	parts = append(parts, s.Spec.Others, s.Spec.Constraints)
	if s.Spec.Stopping().Is(sweep.Halving) { // which once cut across problems
		parts = append(parts, s.Spec.On(s.Data.Variant).ProblemAxes().Names())
	}
	for _, axis := range s.Spec.On(s.Data.Variant).Axes {
		if len(axis.Values) > 0 && !axis.AtDefault() { // a later release may add parameters
			parts = append(parts, axis.Name, axis.Values, axis.Distribution, axis.Only)
		}
	}
	text, _ := json.Marshal(parts) // they hold only text and finite numbers
	return string(text)
}

// Failures counts the trials that have failed.
func (s *State) Failures() (count int) {
	for outcome := range s.outcomes.All() {
		if outcome.Status == trial.Failed {
			count++
		}
	}
	return count
}
