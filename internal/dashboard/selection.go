package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// Selecting is the part of a request that chooses configurations.
type Selecting struct {
	RunRef
	Dataset string   `query:"dataset" doc:"By default the first; for a table, all"`
	Where   []string `query:"where,explode" doc:"Conditions on the summary's columns, such as freeze=30 or test_accuracy>0.8, or words that a text must contain. All must hold, but any one of several with = on one column will do."`
}

// sortRows sorts by a column, downwards if its name starts with a minus. Nulls go last either way.
func sortRows(rows []table.Row, columns []table.Column, order string) error {
	name, downwards := strings.CutPrefix(order, "-")
	column, err := findColumn(columns, name)
	if err != nil {
		return err
	}
	slices.SortStableFunc(rows, func(a, b table.Row) int { return compareCells(a[column], b[column], downwards) })
	return nil
}

func compareCells(a, b any, downwards bool) int {
	switch {
	case a == nil && b == nil:
		return 0
	case a == nil:
		return 1
	case b == nil:
		return -1
	case downwards:
		a, b = b, a
	}
	x, isNumber := numberOf(a)
	y, _ := numberOf(b)
	if isNumber {
		return cmp.Compare(x, y)
	}
	return strings.Compare(textOf(a), textOf(b))
}

// selection is some configurations of one data set.
type selection struct {
	// info is nil until the data set has been read.
	info *dataset.Info
	spec *sweep.Spec
	// chosen and others have the summary's rows, in order of rank.
	columns        []table.Column
	chosen, others []table.Row
}

func (o *openRun) choose(ctx context.Context, in Selecting) (*selection, error) {
	names := o.run.Spec.DatasetNames()
	number := slices.Index(names, cmp.Or(in.Dataset, names[0]))
	if number < 0 {
		return nil, huma.Error404NotFound(fmt.Sprintf("unknown data set %q %s", in.Dataset, phrase.Hint(in.Dataset, names)))
	}
	info, err := o.Source.Info(ctx, number)
	if err != nil {
		return nil, err
	}
	summary, err := o.Frame(ctx, view.Summaries.Name)
	if err != nil {
		return nil, err
	}
	s := &selection{info: info, spec: o.run.Spec.On(o.run.Spec.Datasets[number].Variant()), columns: summary.Columns}
	f, err := newFilter(s.spec, in.Where, summary.Columns)
	if err != nil {
		return nil, err
	}
	datasetColumn := table.Index(summary.Columns, "dataset")
	for _, row := range summary.Rows {
		switch {
		case row[datasetColumn] != names[number]:
		case f.matches(row):
			s.chosen = append(s.chosen, row)
		default:
			s.others = append(s.others, row)
		}
	}
	rank := table.Index(summary.Columns, "rank")
	byRank := func(a, b table.Row) int { return cmp.Compare(a[rank].(int64), b[rank].(int64)) }
	slices.SortStableFunc(s.chosen, byRank)
	slices.SortStableFunc(s.others, byRank)
	return s, nil
}

// idsOf returns the ids of some of the summary's rows.
func (s *selection) idsOf(rows []table.Row) map[string]bool {
	column := table.Index(s.columns, "config_id")
	ids := make(map[string]bool, len(rows))
	for _, row := range rows {
		ids[row[column].(string)] = true
	}
	return ids
}

// swept returns the parameters that have several values.
func swept(spec *sweep.Spec) []sweep.Axis {
	return slices.DeleteFunc(slices.Clone(spec.Axes), func(axis sweep.Axis) bool { return !spec.Varies(axis) })
}
