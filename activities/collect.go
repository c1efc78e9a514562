package activities

import (
	"context"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/protocol"
)

// collect stores the run's tables, once every trial is finished.
func (j *job) collect(ctx context.Context, _ protocol.Run) (protocol.Collected, error) {
	tables, err := analysis.Build(ctx, j.ledger, j.run, j.study.Study, j.study.Tables...)
	if err != nil {
		return protocol.Collected{}, err
	}
	defer tables.Close()
	if len(tables.Incomplete) == 0 {
		err = tables.Save(ctx, j.ledger, j.run)
	}
	tables.Notes = protocol.AddNotes(tables.Notes, j.notes...)
	return tables.Collected, err
}

// finish records how the run ended.
func (j *job) finish(ctx context.Context, in protocol.Ending) (struct{}, error) {
	return struct{}{}, j.ledger.End(ctx, j.run, in.Outcome)
}
