package activities

import (
	"bytes"
	"context"
	"errors"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/report"
	"github.com/pcsweep/pcsweep/internal/study"
)

// collect stores the run's tables, once every trial is finished.
func (j *job) collect(ctx context.Context, _ protocol.Run) (protocol.Collected, error) {
	tables, err := analysis.Build(ctx, j.ledger, j.run, j.study.Study, j.study.Tables...)
	if err != nil {
		return protocol.Collected{}, err
	}
	defer tables.Close()
	if len(tables.Incomplete) == 0 {
		err = errors.Join(tables.Save(ctx, j.ledger, j.run), j.ledger.Tidy(ctx, j.run))
	}
	tables.Notes = protocol.AddNotes(tables.Notes, j.notes...)
	return tables.Collected, err
}

// report stores the HTML report, and says where. A fault in drawing it is a
// note, since the results are safe without it.
func (j *job) report(ctx context.Context, _ protocol.Run) (out protocol.Reported, err error) {
	tables, err := analysis.Open(ctx, j.ledger, j.run, j.study.Study, report.Tables(j.study.Study)...)
	if err != nil {
		return out, err
	}
	defer tables.Close()
	var page bytes.Buffer
	failure, err := study.Contain(func() error {
		r, err := report.Load(ctx, j.ledger, j.run, j.study.Study, tables)
		if err != nil {
			return err
		}
		return r.WriteHTML(&page)
	})
	if err != nil {
		return out, err
	} else if failure != nil {
		return protocol.Reported{Notes: []string{"the report could not be made: " + failure.Error()}}, nil
	}
	key := j.run.Keys().Report()
	return protocol.Reported{Location: artifacts.Locate(j.config.Store, key), Notes: j.notes}, j.config.Store.Put(ctx, key, &page, int64(page.Len()))
}

// finish records how the run ended.
func (j *job) finish(ctx context.Context, in protocol.Ending) (struct{}, error) {
	if in.Outcome.Status == protocol.Skipped { // or it would pass for the sweep's latest run
		return struct{}{}, artifacts.DeleteFolder(ctx, j.config.Store, string(j.run.Keys()))
	}
	if in.Request > 0 {
		return struct{}{}, artifacts.DeleteFolder(ctx, j.config.Store, j.run.Keys().Work())
	}
	return struct{}{}, j.ledger.End(ctx, j.run, in.Outcome)
}
