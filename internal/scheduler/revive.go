package scheduler

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/trial"
)

// revive is for a search that would end without a winner, as when the trials that stopped the others have
// diverged since. It lets the most promising of the stopped ones run to their ends, a few at a time.
func (s *State) revive(room int) *trial.Event {
	const fewest, share = 4, 10
	left := max(fewest, len(s.candidates)/share) - len(s.revived)
	if !s.Spec.Stopping().Live() || left <= 0 || !s.closed() || s.busy() {
		return nil
	}
	if winner, _ := s.winner(); winner >= 0 {
		return nil
	}
	var stopped []*trial.Outcome
	for _, c := range s.candidates {
		if outcome := s.outcomes[c.trials[0][0].ID]; outcome.Status == trial.Stopped && len(outcome.Reports) > 0 && !CannotWin(s.Spec, outcome) {
			stopped = append(stopped, outcome)
		}
	}
	if stopped == nil {
		return nil
	}
	lastLoss := func(o *trial.Outcome) float64 { return s.Spec.Loss(o.Reports[len(o.Reports)-1]) }
	slices.SortStableFunc(stopped, func(a, b *trial.Outcome) int {
		return cmp.Or(cmp.Compare(len(b.Reports), len(a.Reports)), cmp.Compare(lastLoss(a), lastLoss(b)))
	})
	e := &trial.Event{}
	for _, outcome := range stopped[:min(len(stopped), room, left, fewest)] {
		e.Revived = append(e.Revived, outcome.Trial)
	}
	return e
}

func (s *State) applyRevival(id string) (changed bool) {
	if s.revived[id] {
		return false
	}
	s.revived[id] = true
	if outcome := s.outcomes[id]; outcome != nil && outcome.Status == trial.Stopped {
		delete(s.outcomes, id)
	}
	return true
}

// Outdated reports whether an outcome is the stop of a trial that has been revived since.
func (s *State) Outdated(outcome *trial.Outcome) bool {
	return outcome.Status == trial.Stopped && s.revived[outcome.Trial]
}
