package workflows

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// attributes lets the UI filter by sweep and data set, where the cluster allows.
func attributes(in protocol.SweepInput, datasets ...string) []temporal.SearchAttributeUpdate {
	if !in.Searchable {
		return nil
	}
	const most = 15 // a value may have only 2 KiB
	updates := []temporal.SearchAttributeUpdate{
		temporal.NewSearchAttributeKeyKeyword(protocol.ProjectAttribute).ValueSet(in.Run.Project),
		temporal.NewSearchAttributeKeyKeyword(protocol.SweepAttribute).ValueSet(in.Run.Name),
	}
	if in.NoData {
		return updates
	}
	return append(updates, temporal.NewSearchAttributeKeyKeywordList(protocol.DatasetAttribute).ValueSet(datasets[:min(len(datasets), most)]))
}

// shownName is a data set's name, or "" for the placeholder of a sweep that has no data.
func (s *sweep) shownName(dataset int) string {
	if s.NoData {
		return ""
	}
	return s.Datasets[dataset]
}

// labelled puts a data set's shown name, if it has one, before a summary.
func labelled(name, separator, summary string) string {
	if name == "" {
		return summary
	}
	return name + separator + summary
}

// show puts the snapshot where the UI displays it.
func (t *tracker) show(ctx workflow.Context) { workflow.SetCurrentDetails(ctx, t.details()) }

func (t *tracker) details() string {
	s := t.snapshot()
	c := s.Trials
	text := fmt.Sprintf("**%s** (%s): %d of %d trials", s.Status, s.Phase, c.Finished(), c.Total)
	if s.SecondsLeft != nil && c.Finished() < c.Total {
		text += fmt.Sprintf(", about %s left", (time.Duration(min(*s.SecondsLeft, 1e9)) * time.Second).String())
	}
	lines := []string{fmt.Sprintf("%d computed, %d reused, %d diverged, %d failed", c.Computed, c.Reused, c.Diverged, c.Failed)}
	if e := s.Explained; e.Total > 0 {
		lines = append(lines, fmt.Sprintf("%d of %d models explained", e.Computed+e.Reused, e.Total))
	}
	for _, l := range s.Leaders {
		lines = append(lines, l.Describe(s.Metric))
	}
	lines = slices.Concat(lines, s.Failures.Lines(), otherNotes(s), t.closingLines(s))
	text += "\n\n" + protocol.Bullets(lines)
	if t.in.Restarted { // continuing as new has lost the static details
		text += "\nIt has started over after a reset.\n\n" + t.in.Details()
	}
	return text
}

// otherNotes leaves out the notes on failed trials, where the groups of failures say the same.
func otherNotes(s protocol.Snapshot) []string {
	if s.Failures.Count == 0 {
		return s.Notes
	}
	return slices.DeleteFunc(slices.Clone(s.Notes), protocol.IsFailureNote)
}

func (t *tracker) closingLines(s protocol.Snapshot) []string {
	switch {
	case t.outcome == nil:
		return []string{"Send the signal pause or resume, with no input, to steer this sweep."}
	case t.outcome.Error != "" && s.Failures.Count > 0: // a group of failures has shown the log
		message, _, _ := strings.Cut(t.outcome.Error, protocol.LogEnds)
		return []string{"Error: " + message}
	case t.outcome.Error != "":
		return []string{"Error: " + t.outcome.Error}
	case t.outcome.Report != "":
		return []string{"Report: " + t.outcome.Report}
	}
	return nil
}
