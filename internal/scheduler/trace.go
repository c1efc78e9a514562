package scheduler

import (
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Trace returns a search's candidates with their losses so far.
func (s *State) Trace() *sweep.Trace {
	trace := &sweep.Trace{Rung: s.cuts, Algorithm: s.algorithm(s.Spec.On(s.Data.Variant).Space())}
	if len(s.candidates) < s.budget() {
		trace.EndedBy = s.EndedEarly()
	}
	if s.lessons != nil {
		trace.Learned = len(s.lessons.Configs)
	}
	for _, c := range s.candidates {
		if s.Spec.Stopping().Live() {
			trace.Candidates = append(trace.Candidates, s.traceWatched(c))
		} else {
			trace.Candidates = append(trace.Candidates, s.traceStaged(c))
		}
	}
	return trace
}

func (s *State) traceStaged(c *candidate) sweep.Candidate {
	traced := sweep.Candidate{Params: c.params, Stopped: c.stopped, Trials: c.seeds}
	for rung := range c.trials {
		outcomes := s.outcomesOf(c.at(rung))
		if outcomes == nil {
			break
		}
		traced.Losses = append(traced.Losses, min(s.meanLoss(outcomes), sweep.Lost))
		traced.Epochs = append(traced.Epochs, s.rungs[rung])
		traced.Spent = s.rungs[rung] * c.seeds
	}
	return traced
}

// traceWatched follows the first seed, which is the one that a live rule judges.
func (s *State) traceWatched(c *candidate) sweep.Candidate {
	traced := sweep.Candidate{Params: c.params, Trials: c.seeds}
	for _, t := range c.granted() {
		if outcome := s.outcomes.Get(t.ID); outcome != nil {
			traced.Spent += outcome.Epochs
		}
	}
	first := s.outcomes.Get(c.trials[0][0].ID)
	if first == nil {
		return traced
	}
	traced.Stopped = first.Status == trial.Stopped
	traced.Losses = s.Spec.Losses(first.Reports)
	for rung := range first.Reports {
		traced.Epochs = append(traced.Epochs, s.Spec.Search.Stopping.Rule().Rung(rung))
	}
	if !traced.Stopped {
		traced.Losses = append(traced.Losses, min(s.meanLoss([]*trial.Outcome{first}), sweep.Lost))
		traced.Epochs = append(traced.Epochs, first.Epochs)
	}
	return traced
}

// Confirmation returns the first trial of the search's winner, and the rows of its trials on fresh seeds. There are none without `confirm`.
func (s *State) Confirmation() (winner Row, fresh []Row) {
	if s.confirmed == nil {
		return Row{}, nil
	}
	return s.candidateRows(s.confirmed)[0], s.rowsOf(s.confirmation)
}
