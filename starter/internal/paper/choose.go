package paper

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/render"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

// importance says how soon a column is left out for want of room.
type importance int

const (
	omitted importance = iota
	// optional columns fill the room that is left.
	optional
	// naming columns tell the rows apart.
	naming
	essential
)

// longestText is where a text is cut in a terminal, since one traceback would take all the room.
const longestText = 40

// ForPaper lays out the columns that say what a row is about and how it did, and others as far as a page has room.
func (t *Table) ForPaper() (sheet render.Sheet, leftOut int) {
	const pageWidth = 110 // in characters of small type
	return t.fit(pageWidth, true)
}

// ForTerminal lays out the most telling columns that fit a number of characters.
func (t *Table) ForTerminal(width int) (sheet render.Sheet, leftOut int) { return t.fit(width, false) }

type candidate struct {
	render.SheetColumn
	importance importance
	width      int
}

func (t *Table) fit(width int, forPaper bool) (sheet render.Sheet, leftOut int) {
	var names []string
	for _, c := range t.columns {
		names = append(names, c.Name)
	}
	fields := fold(names)
	var kept []candidate
	for _, f := range fields {
		c := candidate{importance: t.importanceOf(f)}
		isBookkeeping := f.value == "rank" || f.value == "trial_id"
		if c.importance == omitted || forPaper && isBookkeeping {
			continue
		}
		c.SheetColumn = t.column(f)
		if !forPaper {
			shorten(c.Cells)
		}
		c.width = c.Width()
		kept = append(kept, c)
	}
	kept = dropFromRight(kept, optional, width)
	if !forPaper { // a table in a paper can be set smaller, and a line in a terminal only wraps
		kept = dropFromRight(kept, naming, width)
	}
	sheet = t.emptySheet()
	for _, c := range kept {
		sheet.Columns = append(sheet.Columns, c.SheetColumn)
	}
	return sheet, len(fields) - len(kept)
}

func shorten(cells []render.Cell) {
	for i, cell := range cells {
		if letters := []rune(cell.Text); len(letters) > longestText {
			cells[i].Text = string(letters[:longestText-1]) + "…"
		}
	}
}

// dropFromRight leaves out columns of one importance until the rest fit.
func dropFromRight(columns []candidate, dropped importance, width int) []candidate {
	total := -2 // the last column has no gap after it
	for _, c := range columns {
		total += c.width
	}
	for i := len(columns) - 1; i > 0 && total > width; i-- {
		if columns[i].importance == dropped {
			total -= columns[i].width
			columns = slices.Delete(columns, i, i+1)
		}
	}
	return columns
}

func (t *Table) importanceOf(f field) importance {
	name := f.value
	switch {
	case t.isParam(name):
		return t.importanceOfParam(name)
	case t.only(name, nil), strings.HasSuffix(name, "config_id"):
		return omitted
	case name == "dataset" && t.spec.HasNoData():
		return omitted
	case t.has(correctedPrefix + name): // which is the one to report
		return omitted
	case strings.HasPrefix(name, "seeds_") && t.only(name, int64(0)):
		return omitted
	case t.isHeadline(f.heading), name == difference, name == meanRank, name == "dataset", name == "trial_id":
		return essential
	case slices.Contains([]string{"seed", "epoch", "status", "rank", sweep.ParetoColumn, sweep.FeasibleColumn}, name):
		return naming
	case name == "metric" && t.has(difference): // which may be on validation rows or on test rows
		return naming
	case name != "seeds_ok" && strings.HasPrefix(name, "seeds_"), isPValue(name):
		return naming
	case f.low != "" && t.has(t.spec.Metric+meanSuffix): // the other metrics of a summary
		return omitted
	}
	return optional
}

func (t *Table) importanceOfParam(column string) importance {
	switch {
	case t.only(column, nil):
		return omitted
	case column == sweep.MethodParam:
		return essential
	}
	for _, axis := range t.spec.Axes {
		if axis.Column() == column && len(t.spec.Values(axis.Name)) > 1 {
			return naming
		}
	}
	return omitted
}

// isHeadline reports whether the sweep is judged by a metric, on validation rows or on test rows.
func (t *Table) isHeadline(metric string) bool {
	return metric == t.rankedBy() || metric == sweep.TestTwin(t.spec.Metric) || slices.Contains(t.spec.FurtherMetrics(), metric)
}

// only reports whether a column has one value throughout. In a table without rows it has none.
func (t *Table) only(column string, value any) bool {
	return len(t.rows) > 0 && !slices.ContainsFunc(t.rows, func(row table.Record) bool { return row.Cell(column) != value })
}
