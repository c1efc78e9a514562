package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
)

func (r *Report) searchFinding(s *Section, hasWinner bool) string {
	if s.trace == nil || len(s.trace.Candidates) == 0 {
		return ""
	}
	search := s.Spec.Search
	about := search.About()
	if search.Algorithm == sweep.Auto {
		about = strings.Replace(about, sweep.Auto, s.trace.Algorithm+", chosen by auto", 1)
	}
	if r.unfinished() { // what it has yet to spend would count as saved
		return searchSoFar(s, about)
	}
	text := fmt.Sprintf(" The search (%s) tried %s", about, phrase.Count(len(s.trace.Candidates), "configuration"))
	if search.Stopping != nil && !search.Stopping.Is(sweep.PBT) {
		text += savings(s.Spec, s.trace.Candidates)
	}
	if search.Race {
		text += raceSavings(s.Spec, s.trace.Candidates)
	}
	if s.trace.EndedBy != "" {
		text += ". It ended at its " + s.trace.EndedBy
	}
	if s.trace.Learned > 0 {
		text += ". It also learnt from " + phrase.Count(s.trace.Learned, "configuration") + " of other runs"
	}
	if hasWinner {
		text += freshScore(s)
	}
	return text + "."
}

func searchSoFar(s *Section, about string) string {
	text := fmt.Sprintf(" The search (%s) has proposed %s so far.", about, phrase.Count(len(s.trace.Candidates), "configuration"))
	if waiting := len(s.trace.Candidates) - len(s.Configs); waiting > 0 && !s.selected {
		text += fmt.Sprintf(" The ranking lacks %d of them, of which no trial has ended.", waiting)
	}
	return text
}

// freshScore gives the winner's score on seeds that took no part in the choice, if there are any.
func freshScore(s *Section) string {
	if s.fresh == nil || s.fresh.ConfigID != s.Configs[0].ID {
		return ""
	}
	metric := s.Spec.Metric
	fresh := view.Bounded(metric, s.fresh.Score)
	text := fmt.Sprintf(". On %s the winner's %s is %s", phrase.Count(len(s.fresh.Trials), "fresh seed"), Words(metric), Amount(metric, fresh.Mean))
	text += intervalAside(metric, fresh)
	if s.fresh.Lost > 0 {
		text += fmt.Sprintf(", without %d more that diverged or failed", s.fresh.Lost)
	}
	return text
}

// savings says how many epochs early stopping saved.
func savings(spec *sweep.Spec, candidates []sweep.Candidate) string {
	var spent, stopped, longest, full int
	for _, c := range candidates {
		spent += c.Spent
		if c.Stopped {
			stopped++
		}
		if len(c.Epochs) > 0 {
			longest = max(longest, c.Epochs[len(c.Epochs)-1])
		}
	}
	for _, c := range candidates { // a program may have no parameter for its length
		full += len(spec.Seeds) * cmp.Or(c.Params.Int(spec.Search.Stopping.Length), longest)
	}
	if full == 0 {
		return ""
	}
	saved := 100 - 100*float64(spent)/float64(full)
	return fmt.Sprintf(" and stopped %d early. That took %d epochs in place of %d, and saved %.0f%%", stopped, spent, full, saved)
}

func raceSavings(spec *sweep.Spec, candidates []sweep.Candidate) string {
	trials := 0
	for _, c := range candidates {
		trials += c.Trials
	}
	return fmt.Sprintf(". The race took %d trials in place of %d", trials, len(candidates)*len(spec.Seeds))
}
