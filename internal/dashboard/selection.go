package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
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

// condition tests one column, or with no column, whether any text contains its value.
type condition struct {
	column   int
	operator string
	values   []string
}

const anyText = -1

var conditionSyntax = regexp.MustCompile(`(?s)^([^=<>!]+)(!=|<=|>=|=|<|>)(.*)$`)

// filter is conditions that must all hold.
type filter []condition

func newFilter(where []string, columns []table.Column) (f filter, err error) {
	for _, text := range where {
		parts := conditionSyntax.FindStringSubmatch(text)
		if parts == nil {
			f = append(f, condition{column: anyText, values: []string{strings.ToLower(text)}})
			continue
		}
		column, err := findColumn(columns, parts[1])
		if err != nil {
			return nil, err
		}
		c := condition{column: column, operator: parts[2], values: []string{parts[3]}}
		if _, err := strconv.ParseFloat(parts[3], 64); err != nil && strings.ContainsAny(c.operator, "<>") {
			return nil, huma.Error400BadRequest(fmt.Sprintf("%s: %q is not a number", text, parts[3]))
		}
		same := slices.IndexFunc(f, func(other condition) bool { return other.column == column && other.operator == "=" })
		if c.operator == "=" && same >= 0 {
			f[same].values = append(f[same].values, parts[3])
		} else {
			f = append(f, c)
		}
	}
	return f, nil
}

// findColumn takes a name in any capitals, and a metric for its mean.
func findColumn(columns []table.Column, name string) (int, error) {
	name = strings.TrimSpace(name)
	if i := table.Index(columns, name); i >= 0 {
		return i, nil
	}
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	for _, spelling := range []string{name, name + "_mean"} {
		if i := slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, spelling) }); i >= 0 {
			return i, nil
		}
	}
	return 0, huma.Error400BadRequest(fmt.Sprintf("unknown column %q %s", name, phrase.Hint(name, names)))
}

func (f filter) matches(row table.Row) bool {
	return !slices.ContainsFunc(f, func(c condition) bool { return !c.holds(row) })
}

func (c condition) holds(row table.Row) bool {
	if c.column == anyText {
		return slices.ContainsFunc(row, func(cell any) bool {
			text, isText := cell.(string)
			return isText && strings.Contains(strings.ToLower(text), c.values[0])
		})
	}
	cell := row[c.column]
	if c.operator == "=" || c.operator == "!=" {
		return slices.ContainsFunc(c.values, func(value string) bool { return equals(cell, value) }) == (c.operator == "=")
	}
	x, isNumber := numberOf(cell)
	limit, _ := strconv.ParseFloat(c.values[0], 64)
	switch {
	case !isNumber:
		return false
	case x == limit:
		return strings.HasSuffix(c.operator, "=")
	}
	return x < limit == strings.HasPrefix(c.operator, "<")
}

// equals takes no value for a null.
func equals(cell any, value string) bool {
	if x, isNumber := numberOf(cell); isNumber {
		wanted, err := strconv.ParseFloat(value, 64)
		return err == nil && x == wanted
	}
	return strings.EqualFold(textOf(cell), value)
}

func numberOf(cell any) (x float64, isNumber bool) {
	switch cell := cell.(type) {
	case float64:
		return cell, true
	case int64:
		return float64(cell), true
	}
	return 0, false
}

func textOf(cell any) string {
	switch cell := cell.(type) {
	case nil:
		return ""
	case string:
		return cell
	}
	return fmt.Sprint(cell)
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
	f, err := newFilter(in.Where, summary.Columns)
	if err != nil {
		return nil, err
	}
	s := &selection{info: info, spec: o.run.Spec.On(o.run.Spec.Datasets[number].Variant()), columns: summary.Columns}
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
	return slices.DeleteFunc(slices.Clone(spec.Axes), func(axis sweep.Axis) bool { return !view.Varies(spec, axis) })
}
