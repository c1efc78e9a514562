package view

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/parallel"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/table"
)

// interimRun is the interim tables of all of a run's data sets.
type interimRun struct {
	collected protocol.Collected
	layout    Layout
	// chunks has those of each data set's journal that the tables cover.
	chunks []int
	// bundles has nil for a data set that has not begun.
	bundles []artifacts.Bundle
	// written is when the latest was stored, and zero if there is none. partial is set if any is.
	written time.Time
	partial bool
}

// OpenInterim is Open for a reader who can do without the last minute's trials of a large run that is going.
func OpenInterim(ctx context.Context, source *Source, name string) (*Tables, error) {
	if !isInterim(name) || !HasInterim(source.Run.Spec) {
		return Open(ctx, source, name)
	}
	stored, err := readManifest(ctx, source.Repo, source.Run)
	if err != nil {
		return nil, err
	}
	if stored != nil {
		return Open(ctx, source, name)
	}
	run, err := readInterim(ctx, source)
	if err != nil {
		return nil, err
	}
	if run == nil || run.written.IsZero() || run.partial {
		return Open(ctx, source, name)
	}
	f, err := run.frame(source, name)
	if err != nil {
		return nil, err
	}
	t, err := newTables(source, []string{name})
	if err != nil {
		return nil, err
	}
	t.Collected = run.collected
	w := artifacts.NewTableWriter(t.files[name], f.Columns)
	for _, row := range f.Rows {
		w.Append(row)
	}
	if err := w.Close(); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// readInterim returns nil if the run has ended, keeps no interim tables, or has not added to them for long.
func readInterim(ctx context.Context, source *Source) (*interimRun, error) {
	spec := source.Run.Spec
	if !HasInterim(spec) || source.Run.HasFormat1() {
		return nil, nil
	}
	ended, err := source.Repo.Ended(ctx, source.Run)
	if ended != nil || err != nil {
		return nil, err
	}
	run := &interimRun{bundles: make([]artifacts.Bundle, len(spec.Datasets))}
	err = parallel.Each(len(spec.Datasets), func(i int) (err error) {
		run.bundles[i], err = artifacts.ReadBundle(ctx, source.Repo.Store, source.Run.Keys().Interim(i))
		_, err = source.Repo.Found(err)
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := run.sum(source); err != nil {
		return nil, err
	}
	// A run that was killed or terminated records no end, and its last trials never reach these tables.
	const longest = 5 * time.Minute
	if min(time.Since(run.written), time.Since(source.Run.Created)) > longest {
		return nil, nil
	}
	return run, nil
}

// sum adds up what the data sets' tables cover.
func (r *interimRun) sum(source *Source) error {
	var reported Reported
	for i, d := range source.Run.Spec.Datasets {
		about := interim{Trials: protocol.Counts{Total: source.Run.Spec.TrialsOn(d.Variant())}}
		if r.bundles[i] != nil {
			if err := json.Unmarshal(artifacts.Field[[]byte](r.bundles[i], interimField), &about); err != nil {
				return err
			}
		}
		if about.Written.After(r.written) {
			r.written = about.Written
		}
		r.partial = r.partial || about.Partial
		r.chunks = append(r.chunks, about.Chunks)
		r.collected.Trials.Add(about.Trials)
		if about.Trials.Finished() < about.Trials.Total {
			r.collected.Incomplete = append(r.collected.Incomplete, i)
		}
		if len(r.collected.Leaders) < protocol.MostLeaders {
			r.collected.Leaders = append(r.collected.Leaders, about.Leaders...)
		}
		reported.merge(about.Reported)
	}
	r.layout = layoutWith(source, reported)
	return nil
}

// frame joins the data sets' rows. A program may have reported different metrics on each, so cells are matched by name.
func (r *interimRun) frame(source *Source, name string) (*Frame, error) {
	t, _ := source.Tables.Find(name)
	f := emptyFrame(source, t, r.layout)
	for _, b := range r.bundles {
		if b == nil {
			continue
		}
		file := artifacts.Field[[]byte](b, name)
		reader, err := artifacts.NewTableReader(bytes.NewReader(file))
		if err != nil {
			return nil, err
		}
		record := table.NewRecord(reader.Columns)
		err = reader.Rows(func(row table.Row) error {
			record.Row = row
			joined := make(table.Row, len(f.Columns))
			for i, column := range f.Columns {
				joined[i] = record.Cell(column.Name)
			}
			f.Rows = append(f.Rows, joined)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}
