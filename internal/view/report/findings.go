package report

import (
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// Finding says who leads on a data set, and whether that can be believed. Its first sentence is the answer.
func (r *Report) Finding(s *Section) string {
	if reason := whyNoWinner(s); reason != "" {
		return reason + r.searchFinding(s, false)
	}
	return r.content.Finding(s) + frontFinding(s) + r.searchFinding(s, s.Configs[0].Rank == 1)
}

// whyNoWinner is "" if the first in rank has a score and is feasible.
func whyNoWinner(s *Section) string {
	configuration := "configuration"
	if s.selected {
		configuration = "selected configuration"
	}
	best := s.Configs.Best()
	switch {
	case best == nil && s.selected:
		return "No selected configuration has a score."
	case best == nil:
		return "No trial has finished with a score."
	case s.problems != nil: // each has its own headline
		return ""
	case best.infeasible:
		return "No " + configuration + " is feasible (" + s.constraints() + "), so there is no winner."
	case best != s.Configs[0]:
		return "Every " + configuration + " that ran to the end has a seed that diverged or failed, so there is no winner."
	}
	return ""
}

func (r *Report) unfinished() bool { return r.collected.Trials.Finished() < r.collected.Trials.Total }

// Caveats say how far the findings can be trusted.
func (r *Report) Caveats() (caveats []string) {
	counts := r.collected.Trials
	if r.unfinished() {
		caveats = append(caveats, fmt.Sprintf("This run is unfinished: the report covers %d of %d trials, and its ranking may change.", counts.Finished(), counts.Total))
	}
	caveats = append(caveats, r.content.Caveats(r)...)
	if counts.Diverged+counts.Failed > 0 {
		caveats = append(caveats, lostTrials(counts)+". A mean leaves out the seeds that diverged or failed, "+
			"so a configuration with any ranks behind those without.")
	}
	return caveats
}

func lostTrials(counts protocol.Counts) string {
	switch {
	case counts.Diverged == 0:
		return phrase.Count(counts.Failed, "trial") + " failed"
	case counts.Failed == 0:
		return phrase.Count(counts.Diverged, "trial") + " diverged"
	}
	return fmt.Sprintf("%s diverged and %d failed", phrase.Count(counts.Diverged, "trial"), counts.Failed)
}

// notes has the run's notes but for those on failures, which Troubles gives in full.
func (r *Report) notes() (notes []string) {
	for _, note := range r.collected.Notes {
		if protocol.IsFailureNote(note) {
			continue
		}
		if len(r.sections) == 1 && r.sections[0].shownName() == "" {
			note = strings.TrimPrefix(note, r.sections[0].Info.Name+": ")
		}
		notes = append(notes, note)
	}
	return notes
}

// remarks say what was read, and what is special about it.
func (r *Report) remarks(s *Section) []string {
	remarks := s.Info.Brief()
	for i, line := range remarks {
		remarks[i] = strings.TrimPrefix(line, s.Info.Name+": ")
	}
	return append(remarks, r.content.Remarks(s)...)
}
