package scheduler

import (
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// Count adds a finished trial to the counts.
func Count(c *protocol.Counts, status trial.Status, reused bool) {
	switch {
	case status == trial.Failed:
		c.Failed++
	case reused:
		c.Reused++
	default:
		c.Computed++
	}
	if status == trial.Diverged {
		c.Diverged++
	}
}

// FailuresOf returns what a finished or failed trial adds to the failures.
func FailuresOf(outcome *trial.Outcome) protocol.Failures {
	if outcome.Status != trial.Failed {
		return protocol.Failures{Others: true}
	}
	return protocol.Failure(outcome.Trial, outcome.Error)
}

// Counts is the counts of Progress, and for a grid far quicker.
func (s *State) Counts() protocol.Counts {
	if s.Spec.Search != nil {
		return s.Progress().Trials
	}
	counts := protocol.Counts{Total: s.Total()}
	for outcome := range s.outcomes.All() {
		Count(&counts, outcome.Status, outcome.Reused)
	}
	return counts
}

// Progress counts the data set's trials, and those that are finished.
func (s *State) Progress() protocol.Progress {
	p := protocol.Progress{Trials: protocol.Counts{Total: s.Total()}}
	p.Spared = s.Spec.TrialsOn(s.Data.Variant) - p.Trials.Total
	if s.outcomes.Len() == 0 {
		return p
	}
	for outcome := range s.outcomes.All() {
		p.Failures.Add(FailuresOf(outcome))
	}
	if s.Spec.Search == nil {
		p.Trials = s.Counts()
		return p
	}
	for rows := range s.Rows() {
		for _, row := range rows {
			if row.Outcome != nil {
				Count(&p.Trials, row.Outcome.Status, row.Outcome.Reused)
			}
		}
	}
	for _, row := range s.rowsOf(s.confirmation) {
		if row.Outcome != nil {
			Count(&p.Trials, row.Outcome.Status, row.Outcome.Reused)
		}
	}
	return p
}
