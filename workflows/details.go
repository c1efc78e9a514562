package workflows

import (
	"fmt"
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
	return []temporal.SearchAttributeUpdate{
		temporal.NewSearchAttributeKeyKeyword(protocol.ProjectAttribute).ValueSet(in.Run.Project),
		temporal.NewSearchAttributeKeyKeyword(protocol.SweepAttribute).ValueSet(in.Run.Name),
		temporal.NewSearchAttributeKeyKeywordList(protocol.DatasetAttribute).ValueSet(datasets[:min(len(datasets), most)]),
	}
}

// show puts the snapshot where the UI displays it.
func (t *tracker) show(ctx workflow.Context) {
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
	if lines = append(lines, s.Notes...); t.outcome == nil {
		lines = append(lines, "Send the signal pause or resume, with no input, to steer this sweep.")
	} else if t.outcome.Error != "" {
		lines = append(lines, "Error: "+t.outcome.Error)
	} else if t.outcome.Report != "" {
		lines = append(lines, "Report: "+t.outcome.Report)
	}
	workflow.SetCurrentDetails(ctx, text+"\n\n"+protocol.Bullets(lines))
}
