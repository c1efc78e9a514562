package scheduler

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/trial"
)

// revive is for a search in which the trials that stopped others have diverged or failed since. It lets the most
// promising of the stopped ones run to their ends, a few at a time: any if there is no winner, or else the unbeaten.
func (s *State) revive(room int) *trial.Event {
	const fewest, share = 4, 10
	left := max(fewest, len(s.candidates)/share) - len(s.revived)
	if !s.Spec.Stopping().Live() || left <= 0 || !s.closed() || s.busy() {
		return nil
	}
	var contenders, stopped []*trial.Outcome
	for _, c := range s.candidates {
		outcome := s.contender(c)
		if outcome == nil {
			continue
		}
		contenders = append(contenders, outcome)
		if outcome.Status == trial.Stopped {
			stopped = append(stopped, outcome)
		}
	}
	lastLoss := func(o *trial.Outcome) float64 { return s.Spec.Loss(o.Reports[len(o.Reports)-1]) }
	if winner, _ := s.winner(); winner >= 0 {
		lowest := s.lowestLosses(contenders)
		rivals := s.rivals()
		stopped = slices.DeleteFunc(stopped, func(o *trial.Outcome) bool {
			beaten := lastLoss(o) > lowest[len(o.Reports)-1]
			// The median rule judges by the best loss so far, and so may stop one that leads at its last rung.
			return beaten || rivals.Stops(s.Spec, o.Trial, s.Spec.Losses(o.Reports))
		})
	}
	if len(stopped) == 0 {
		return nil
	}
	slices.SortStableFunc(stopped, func(a, b *trial.Outcome) int {
		return cmp.Or(cmp.Compare(len(b.Reports), len(a.Reports)), cmp.Compare(lastLoss(a), lastLoss(b)))
	})
	e := &trial.Event{}
	for _, outcome := range stopped[:min(len(stopped), room, left, fewest)] {
		e.Revived = append(e.Revived, outcome.Trial)
	}
	return e
}

// lowestLosses returns, for each rung, the lowest loss that any of some trials had there.
func (s *State) lowestLosses(outcomes []*trial.Outcome) (lowest []float64) {
	for _, outcome := range outcomes {
		for rung, loss := range s.Spec.Losses(outcome.Reports) {
			if rung == len(lowest) {
				lowest = append(lowest, loss)
			}
			lowest[rung] = min(lowest[rung], loss)
		}
	}
	return lowest
}

func (s *State) applyRevival(id string) (changed bool) {
	if s.revived[id] {
		return false
	}
	s.revived[id] = true
	if outcome := s.outcomes.Get(id); outcome != nil && outcome.Status == trial.Stopped {
		s.outcomes.Delete(id)
	}
	return true
}

// Outdated reports whether an outcome is the stop of a trial that has been revived since.
func (s *State) Outdated(outcome *trial.Outcome) bool {
	return outcome.Status == trial.Stopped && s.revived[outcome.Trial]
}
