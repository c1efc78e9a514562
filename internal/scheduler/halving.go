package scheduler

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// numbers returns those of all candidates.
func (s *State) numbers() []int {
	numbers := make([]int, len(s.candidates))
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// byProblem parts the candidates' numbers by the problems that they face. Halving cuts within each.
func (s *State) byProblem() [][]int {
	axes := s.Spec.On(s.Data.Variant).ProblemAxes()
	return sweep.ByProblem(axes, s.numbers(), func(number int) sweep.Config { return s.candidates[number].params })
}

// standings returns those of some candidates that have finished a rung, and their losses there.
// While any is feasible, the others count as lost.
func (s *State) standings(among []int, rung int) (numbers []int, losses []float64) {
	var feasibleLosses []float64
	for _, number := range among {
		c := s.candidates[number]
		if c.rung() < rung {
			continue
		}
		outcomes := s.outcomesOf(c.at(rung))
		if outcomes == nil {
			continue
		}
		loss := s.meanLoss(outcomes)
		numbers = append(numbers, number)
		losses = append(losses, loss)
		if !s.feasible(outcomes) {
			loss = math.Inf(1)
		}
		feasibleLosses = append(feasibleLosses, loss)
	}
	if len(numbers) > 0 && !math.IsInf(slices.Min(feasibleLosses), 1) {
		return numbers, feasibleLosses
	}
	return numbers, losses
}

// resumable reports whether a candidate's program has left checkpoints at a rung. It may plan by its
// length, as a cosine schedule does, and so end otherwise than if it had run straight through.
func (s *State) resumable(c *candidate, rung int) bool {
	return slices.ContainsFunc(s.outcomesOf(c.at(rung)), func(o *trial.Outcome) bool { return o.Resumable })
}

// nextCut is halving in rounds. It returns nil after the last rung, and once every candidate is stopped.
func (s *State) nextCut(int) *trial.Event {
	if s.cuts == s.lastRung() || s.running() == 0 {
		return nil
	}
	cut := &trial.Cut{Rung: s.cuts}
	for _, rivals := range s.byProblem() {
		numbers, losses := s.standings(rivals, s.cuts)
		if len(numbers) == 0 {
			continue
		}
		for i, promoted := range s.Spec.Search.Stopping.Halving().Promote(losses) {
			if !promoted {
				cut.Stopped = append(cut.Stopped, numbers[i])
			} else if s.resumable(s.candidates[numbers[i]], s.cuts) {
				cut.Continued = append(cut.Continued, numbers[i])
			}
		}
	}
	return &trial.Event{Decided: cut}
}

// promote is async halving. It takes the best candidate that the cut of its rung would pass as things stand, from the highest rung down.
func (s *State) promote(int) *trial.Event {
	problems := s.byProblem()
	for rung := s.lastRung() - 1; rung >= 0; rung-- {
		for _, rivals := range problems {
			number, found := s.promotable(rivals, rung)
			if found {
				advance := trial.Advance{Candidate: number, Rung: rung + 1, From: number, Continued: s.resumable(s.candidates[number], rung)}
				return &trial.Event{Advanced: []trial.Advance{advance}}
			}
		}
	}
	return nil
}

// promotable returns the best of some candidates that waits at a rung and passes its cut.
func (s *State) promotable(rivals []int, rung int) (number int, found bool) {
	rule := s.Spec.Search.Stopping.Halving()
	numbers, losses := s.standings(rivals, rung)
	if len(numbers) == 0 || len(numbers) < rule.Factor && (s.busy() || !s.closed()) { // more may come
		return 0, false
	}
	best := -1
	for i, passes := range rule.Promote(losses) {
		if passes && s.candidates[numbers[i]].rung() == rung && (best < 0 || losses[i] < losses[best]) {
			best = i
		}
	}
	if best < 0 {
		return 0, false
	}
	return numbers[best], true
}
