package scheduler

import (
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Row is a trial as a run's tables show it. One that a search has stopped has the id
// of its last, shorter trial, and the parameters that it was proposed with.
type Row struct {
	sweep.Trial
	// Stored is the trial as it is trained. Before a search's last rung, it is shorter than Params say.
	Stored sweep.Trial
	// Outcome is nil if the trial is unfinished, or a search has yet to decide whether it goes on.
	Outcome *trial.Outcome
	// StoppedAt is the length at which a search stopped it, or 0.
	StoppedAt int
}

// Status is the trial's in the run's tables, or "" if it is unfinished.
func (r Row) Status() trial.Status {
	switch {
	case r.Outcome == nil:
		return ""
	case r.Outcome.Status == trial.OK && r.StoppedAt > 0:
		return trial.Stopped
	}
	return r.Outcome.Status
}

// Rows yields the rows of each configuration, one for each seed that it is trained on: in the grid's
// order, or in the order in which a search has proposed them.
func (s *State) Rows() iter.Seq[[]Row] {
	return func(yield func([]Row) bool) {
		for config := range s.Configs() {
			if !yield(s.RowsOf(config)) {
				return
			}
		}
		for _, c := range s.candidates {
			if !yield(s.candidateRows(c)) {
				return
			}
		}
	}
}

// Configs yields the configurations of a plain grid, and nothing for a search.
func (s *State) Configs() iter.Seq[sweep.Config] {
	return func(yield func(sweep.Config) bool) {
		if s.Spec.Search != nil {
			return
		}
		for config := range s.Spec.On(s.Data.Variant).Configs() {
			if !s.Repeats.Has(config) && !yield(config) {
				return
			}
		}
	}
}

// RowsOf returns the rows of one of Configs.
func (s *State) RowsOf(config sweep.Config) []Row { return s.rowsOf(s.Spec.TrialsOf(s.Data, config)) }

func (s *State) rowsOf(trials []sweep.Trial) []Row {
	rows := make([]Row, len(trials))
	for i, t := range trials {
		rows[i] = Row{Trial: t, Stored: t, Outcome: s.outcomes.Get(t.ID)}
	}
	return rows
}

func (s *State) candidateRows(c *candidate) []Row {
	rung := c.rung()
	rows := s.rowsOf(c.granted())
	for i := range rows {
		rows[i].Params = c.params
		if c.stopped {
			rows[i].StoppedAt = s.rungs[rung]
		} else if rung < s.lastRung() {
			rows[i].Outcome = nil
		}
	}
	return rows
}

// Trials yields every trial that the run has or awaits, each with its rung.
// Lower rungs come first.
func (s *State) Trials() iter.Seq2[int, sweep.Trial] {
	return func(yield func(int, sweep.Trial) bool) {
		yieldAll := func(rung int, trials []sweep.Trial) bool {
			for _, t := range trials {
				if !yield(rung, t) {
					return false
				}
			}
			return true
		}
		for config := range s.Configs() {
			if !yieldAll(0, s.Spec.TrialsOf(s.Data, config)) {
				return
			}
		}
		for rung := range s.rungs {
			for _, c := range s.candidates {
				if rung <= c.rung() && !yieldAll(rung, c.at(rung)) {
					return
				}
			}
		}
		yieldAll(s.lastRung(), s.confirmation)
	}
}

// pending is an unfinished trial.
type pending struct {
	sweep.Trial
	rung int
}

func (s *State) isWaiting(t sweep.Trial) bool { return s.outcomes.Get(t.ID) == nil && !s.started[t.ID] }

// waiting returns the unfinished trials that have not been started. In rounds, those are of the
// lowest rung that has any, since a longer trial goes on from the checkpoint of a shorter one.
func (s *State) waiting() (waiting []pending) {
	if s.gridIsOver() {
		return nil
	}
	for rung, t := range s.Trials() {
		if waiting != nil && rung > waiting[0].rung && !s.Spec.Search.Async {
			break
		}
		if s.isWaiting(t) {
			waiting = append(waiting, pending{t, rung})
		}
	}
	return waiting
}

// Unfinished returns the ids of the unfinished trials of every rung so far.
func (s *State) Unfinished() []string { return slices.Collect(s.EachUnfinished()) }

// EachUnfinished yields those ids. Outcomes may be applied meanwhile.
func (s *State) EachUnfinished() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.gridIsOver() {
			return
		}
		for _, t := range s.Trials() {
			if s.outcomes.Get(t.ID) == nil && !yield(t.ID) {
				return
			}
		}
	}
}

// busy reports whether any trial is unfinished.
func (s *State) busy() bool { return s.Unfinished() != nil }

// gridIsOver spares a large grid the hashing of every id.
func (s *State) gridIsOver() bool {
	return s.Spec.Search == nil && s.outcomes.Len() == s.Total()
}

// Over reports whether every trial is finished, and every decision made.
func (s *State) Over() bool {
	if s.Spec.Search == nil {
		return s.gridIsOver()
	}
	return s.decided() && !s.busy()
}

// Total is the most trials that the data set's part of the run may come to have. Once it is over, it has as many.
func (s *State) Total() int {
	if s.Spec.Search == nil || !s.concludes() {
		return s.Spec.TrialsOn(s.Data.Variant) - s.Repeats.Count()*len(s.Spec.Seeds)
	}
	total := len(s.confirmation)
	if !s.concluded {
		total = s.Spec.Search.Confirm
	}
	if !s.concluded && !s.closed() {
		total += (s.budget() - len(s.candidates)) * len(s.Spec.Seeds)
	}
	for _, c := range s.candidates {
		first := s.outcomes.Get(c.trials[0][0].ID)
		if s.concluded || first != nil && first.Score == nil {
			total += c.seeds
		} else {
			total += len(s.Spec.Seeds)
		}
	}
	return total
}

// Provisional reports whether the trials of a rung are shorter than the search's full length.
func (s *State) Provisional(rung int) bool { return rung < s.lastRung() }

// Outcomes gives those of all finished trials, in no order.
func (s *State) Outcomes() iter.Seq[*trial.Outcome] { return s.outcomes.All() }
