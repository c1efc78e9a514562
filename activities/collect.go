package activities

import (
	"bytes"
	"context"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// collect stores the run's tables, once every trial is finished.
func (j *job) collect(ctx context.Context, _ protocol.Run) (protocol.Collected, error) {
	tables, err := view.Build(ctx, j.study.Source(j.repo, j.run), j.study.Tables.Names()...)
	if err != nil {
		return protocol.Collected{}, err
	}
	defer tables.Close()
	if len(tables.Incomplete) == 0 {
		err = parallel.All(
			func() error { return tables.Save(ctx) },
			func() error { return j.repo.Tidy(ctx, j.run, j.study.Length) },
		)
	}
	tables.Notes = protocol.AddNotes(j.run.Spec.ShownNotes(tables.Notes), j.allNotes()...)
	return tables.Collected, err
}

// report stores the HTML report, and says where. A fault in drawing it is a
// note, since the results are safe without it.
func (j *job) report(ctx context.Context, _ protocol.Run) (out protocol.Reported, err error) {
	tables, err := view.Open(ctx, j.study.Source(j.repo, j.run), j.study.Report.Tables()...)
	if err != nil {
		return out, err
	}
	defer tables.Close()
	var page bytes.Buffer
	failure, err := study.Contain(func() error {
		r, err := report.Load(ctx, tables, j.study.Report)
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
	return protocol.Reported{Location: artifacts.Locate(j.config.Store, key), Notes: j.allNotes()}, j.config.Store.Put(ctx, key, &page, int64(page.Len()))
}

// finish records how the run ended. One that stops early gets its counts and leaders from the store.
func (j *job) finish(ctx context.Context, in protocol.Ending) (protocol.Outcome, error) {
	outcome := in.Outcome
	if outcome.Status == protocol.Skipped { // or it would pass for the sweep's latest run
		return outcome, artifacts.DeleteFolder(ctx, j.config.Store, string(j.run.Keys()))
	}
	if in.Request > 0 {
		return outcome, artifacts.DeleteFolder(ctx, j.config.Store, j.run.Keys().Work())
	}
	if outcome.Report == "" || outcome.Trials.Finished() < outcome.Trials.Total {
		var leaders view.LeadersSoFar
		counts, err := j.repo.Close(ctx, j.run, leaders.Add)
		if err != nil {
			return outcome, err
		}
		outcome.Trials = counts
		outcome.Leaders = leaders
	}
	// This comes first, since a schedule skips a trigger until the activity is over, although the run shows as ended.
	if j.run.Schedule != "" && outcome.Report != "" && outcome.Trials.Reused == outcome.Trials.Total {
		if err := view.ThinTickBefore(ctx, j.repo, j.run); err != nil {
			return outcome, err
		}
	}
	return outcome, j.repo.End(ctx, j.run, outcome)
}
