package report

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
)

// readWinner adds what a search's journal says of the section's leader.
func (s *Section) readWinner(ctx context.Context, source *view.Source) (err error) {
	if s.Spec.Search == nil || len(s.Configs) == 0 {
		return nil
	}
	if s.fresh, err = source.Fresh(ctx, s.Info); err != nil || !s.Spec.Stopping().Is(sweep.PBT) {
		return err
	}
	leader := s.Configs[0].ID
	rows, err := source.Rows(ctx, s.Info, leader)
	if rows[leader] != nil {
		s.schedule = s.Spec.Schedule(rows[leader][0].Stored)
	}
	return err
}

func scheduleTable(s *Section) Grid {
	if s.schedule == nil {
		return Grid{}
	}
	names := s.Spec.Search.Stopping.Perturb
	g := Grid{
		Head:    append([]string{"epochs"}, names...),
		Caption: "The values that the winner was trained with. The other tables show only a member's last ones.",
	}
	for _, phase := range s.schedule {
		row := []string{fmt.Sprintf("%d to %d", phase.First, phase.Last)}
		for _, name := range names {
			row = append(row, phase.Params[name])
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
