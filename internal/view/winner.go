package view

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Fresh is how a search's winner has done on seeds that took no part in choosing it.
type Fresh struct {
	ConfigID string
	// Score is over the Trials that have one. Lost counts the others.
	Score  stats.Interval
	Trials []string
	Lost   int
}

// Fresh returns nil unless the search on a data set has confirmed its winner.
func (s *Source) Fresh(ctx context.Context, info *dataset.Info) (*Fresh, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	winner, rows := part.Confirmation()
	fresh := &Fresh{}
	var scores []float64
	for _, row := range rows {
		switch {
		case row.Outcome == nil:
		case row.Outcome.Score == nil:
			fresh.Lost++
		default:
			scores = append(scores, *row.Outcome.Score)
			fresh.Trials = append(fresh.Trials, row.ID)
		}
	}
	if scores == nil {
		return nil, nil
	}
	fresh.ConfigID = s.Run.Spec.ConfigIDOf(info.Name, winner.Trial)
	fresh.Score = stats.MeanInterval(scores)
	return fresh, nil
}

// Rows returns the trials of some of a data set's configurations, by the ids of those.
func (s *Source) Rows(ctx context.Context, info *dataset.Info, configIDs ...string) (map[string][]scheduler.Row, error) {
	part, err := s.part(ctx, info)
	if err != nil {
		return nil, err
	}
	found := map[string][]scheduler.Row{}
	for _, id := range configIDs {
		found[id] = nil
	}
	for rows := range part.Rows() {
		id := s.Run.Spec.ConfigIDOf(info.Name, rows[0].Trial)
		if _, wanted := found[id]; wanted {
			found[id] = rows
		}
	}
	return found, nil
}
