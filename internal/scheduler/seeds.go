package scheduler

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// grant gives more seeds to the candidates that have earned them: by passing a live
// rule on their first, or in a race. Those with the fewest go first.
func (s *State) grant(room int) *trial.Event {
	all := len(s.Spec.Seeds)
	if s.firstSeeds() == all {
		return nil
	}
	losses := s.seedLosses()
	contends := make([]bool, len(losses))
	if s.Spec.Search.Race {
		contends = search.Contenders(losses, all)
	}

	var wanted []trial.Grant
	for number, c := range s.candidates {
		switch {
		case c.seeds == all || len(losses[number]) < c.seeds:
		case !s.Spec.Search.Race:
			wanted = append(wanted, trial.Grant{Candidate: number, Seeds: all})
		case c.seeds < search.FirstSeeds || contends[number]:
			wanted = append(wanted, trial.Grant{Candidate: number, Seeds: min(c.seeds+max(1, c.seeds/4), all)})
		}
	}
	if wanted == nil {
		return nil
	}
	if len(wanted) == 1 && s.closed() && !s.busy() && s.aheadOfAll(wanted[0].Candidate) { // the race is over
		wanted[0].Seeds = all
	}
	slices.SortStableFunc(wanted, func(a, b trial.Grant) int { return cmp.Compare(a.Seeds, b.Seeds) })
	for i, g := range wanted {
		room -= g.Seeds - s.candidates[g.Candidate].seeds
		if room <= 0 {
			return &trial.Event{Granted: wanted[:i+1]}
		}
	}
	return &trial.Event{Granted: wanted}
}

func (s *State) aheadOfAll(number int) bool {
	return !slices.ContainsFunc(s.candidates, func(c *candidate) bool { return c.seeds > s.candidates[number].seeds })
}

// seedLosses returns each candidate's losses on its first seeds, as far as all are finished.
// It has none if one of them has no score. While any candidate is feasible, neither have the others.
func (s *State) seedLosses() [][]float64 {
	losses := make([][]float64, len(s.candidates))
	feasibleLosses := make([][]float64, len(s.candidates))
	anyFeasible := false
	for number, c := range s.candidates {
		var outcomes []*trial.Outcome
		for _, t := range c.granted() {
			if s.outcomes.Get(t.ID) == nil {
				break
			}
			outcomes = append(outcomes, s.outcomes.Get(t.ID))
		}
		if !scored(outcomes) {
			continue
		}
		for _, outcome := range outcomes {
			losses[number] = append(losses[number], s.Spec.Loss(*outcome.Score))
		}
		if s.feasible(outcomes) {
			feasibleLosses[number] = losses[number]
			anyFeasible = true
		}
	}
	if anyFeasible {
		return feasibleLosses
	}
	return losses
}
