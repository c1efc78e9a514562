package dashboard

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

type tableRequest struct {
	Selecting
	Table  string `path:"table"`
	Format string `query:"format" default:"json" enum:"json,csv,parquet,arrow" doc:"JSON is one array, with an object for each row"`
	Sort   string `query:"sort" doc:"A column, with a minus for downwards"`
	Offset int    `query:"offset" minimum:"0"`
	Limit  int    `query:"limit" minimum:"0" doc:"By default, all rows. The header X-Total-Count has the number of selected rows."`
}

// table reads apart from the run's monitor, so that a long download holds up no page.
func (s *Server) table(ctx context.Context, in *tableRequest) (file, error) {
	run, err := s.findRun(ctx, in.RunRef)
	if err != nil {
		return file{}, err
	}
	study, err := registry.Find(run.Spec.Study)
	if err != nil {
		return file{}, err
	}
	wanted, known := study.Tables.Find(in.Table)
	if !known {
		return file{}, fmt.Errorf("%w table %q %s", repo.ErrUnknown, in.Table, phrase.Hint(in.Table, study.Tables.Names()))
	}
	if wanted.Long && in.Sort != "" {
		return file{}, huma.Error400BadRequest("the table " + in.Table + " is too long to be sorted here; download it, and sort it there")
	}
	ids, err := s.selectedIDs(ctx, in.Selecting)
	if err != nil {
		return file{}, err
	}

	source := study.Source(s.Repo, run)
	if wanted.Live {
		source.Live, err = s.liveResults(ctx, run)
		if err != nil {
			return file{}, err
		}
	}
	tables, err := view.Open(ctx, source, in.Table)
	if err != nil {
		return file{}, err
	}
	defer tables.Close()
	content, total, err := cut(ctx, tables, ids, in)
	return file{
		name:    fmt.Sprintf("%s-%s.%s", run.Name, in.Table, in.Format),
		headers: map[string]string{"X-Total-Count": strconv.Itoa(total)},
		write:   func(w io.Writer) error { return render.Table(w, content, in.Format) },
	}, err
}

// selectedIDs returns nil if the request selects nothing in particular.
func (s *Server) selectedIDs(ctx context.Context, in Selecting) (ids map[string]bool, err error) {
	if in.Dataset == "" && len(in.Where) == 0 {
		return nil, nil
	}
	ids = map[string]bool{}
	return ids, s.withRun(ctx, in.RunRef, func(o *openRun) error {
		datasets := o.run.Spec.DatasetNames()
		if in.Dataset != "" {
			datasets = []string{in.Dataset}
		}
		for _, in.Dataset = range datasets {
			chosen, err := o.choose(ctx, in)
			if err != nil {
				return err
			}
			for id := range chosen.idsOf(chosen.chosen) {
				ids[id] = true
			}
		}
		return nil
	})
}

// cut returns the rows that were asked for as a compressed Arrow file, and how many were selected.
func cut(ctx context.Context, tables *view.Tables, ids map[string]bool, in *tableRequest) (*io.SectionReader, int, error) {
	columns, err := tables.Columns(ctx, in.Table)
	if err != nil {
		return nil, 0, err
	}
	var content bytes.Buffer
	w := artifacts.NewTableWriter(&content, columns)
	total := 0
	add := func(row table.Row) {
		if total >= in.Offset && (in.Limit == 0 || total-in.Offset < in.Limit) {
			w.Append(row)
		}
		total++
	}

	var unsorted []table.Row
	err = tables.Scan(ctx, in.Table, ids, func(row table.Record) {
		if in.Sort == "" {
			add(row.Row)
		} else {
			unsorted = append(unsorted, slices.Clone(row.Row))
		}
	})
	if err == nil && in.Sort != "" {
		err = sortRows(unsorted, columns, in.Sort)
	}
	if err != nil {
		return nil, 0, err
	}
	for _, row := range unsorted {
		add(row)
	}
	err = w.Close()
	return io.NewSectionReader(bytes.NewReader(content.Bytes()), 0, int64(content.Len())), total, err
}
