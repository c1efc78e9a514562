package dataset

import (
	"fmt"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Info is what a table's source says about it, and what was decided in reading it.
type Info struct {
	Name string     `json:"name"`
	Data sweep.Data `json:"data"`
	// Format says how the source was read.
	Format       string   `json:"format"`
	Rows         int      `json:"rows"`
	TestRows     int      `json:"test_rows,omitempty"` // of its own
	Groups       int      `json:"groups,omitempty"`
	MissingCells int      `json:"missing_cells"`
	Label        string   `json:"label"`
	ClassNames   []string `json:"class_names"`
	ClassCounts  []int    `json:"class_counts"`
	FeatureNames []string `json:"feature_names"`
	Image        []int    `json:"image,omitempty"`
	// Encoding is nil for generated data.
	Encoding *Encoding `json:"encoding,omitempty"`
	// SourceRows gives each row's place among its file's data rows, where
	// dropped rows make that differ from its place in the table.
	SourceRows []int32  `json:"source_rows,omitempty"`
	Notes      []string `json:"notes,omitempty"`
}

// SourceRow returns a row's place among its file's data rows, from 0.
func (i *Info) SourceRow(row int) int {
	switch testFrom := i.Rows - i.TestRows; {
	case i.SourceRows != nil:
		return int(i.SourceRows[row])
	case row >= testFrom:
		return row - testFrom
	}
	return row
}

func (i *Info) notef(format string, args ...any) {
	i.Notes = append(i.Notes, fmt.Sprintf(format, args...))
}

// describe fills in what follows from the table itself.
func (i *Info) describe(t *Table) {
	i.Data = sweep.Data{Hash: t.Hash(), OwnTest: t.TestFrom > 0}
	i.Rows = len(t.Rows)
	if t.TestFrom > 0 {
		i.TestRows = len(t.Rows) - t.TestFrom
	}
	i.ClassCounts = make([]int, t.Classes)
	for _, label := range t.Labels {
		i.ClassCounts[label]++
	}
	for _, group := range t.Groups {
		i.Groups = max(i.Groups, int(group)+1)
	}
}

// Brief says in a few lines what was read and what was decided.
func (i *Info) Brief() []string {
	if i.Data.Kind == sweep.NoData {
		return nil
	} else if i.Data.Kind != sweep.Tabular {
		return []string{fmt.Sprintf("%s: %s data, drawn for each seed and setting", i.Name, i.Data.Kind)}
	}
	const shown = 6
	var classes []string
	for class, name := range i.ClassNames[:min(shown, len(i.ClassNames))] {
		classes = append(classes, fmt.Sprintf("%.30s: %d", name, i.ClassCounts[class]))
	}
	if len(i.ClassNames) > shown {
		classes = append(classes, "…")
	}
	label := fmt.Sprintf("label %q with %d classes (%s)", i.Label, len(i.ClassNames), strings.Join(classes, ", "))
	if classes == nil {
		label = fmt.Sprintf("numeric label %q", i.Label)
	}
	lines := []string{fmt.Sprintf("%s: %d rows, %s, %s", i.Name, i.Rows, phrase.Count(len(i.FeatureNames), "feature"), label)}
	for _, note := range i.Notes {
		lines = append(lines, i.Name+": "+note)
	}
	return lines
}

// QuoteSome lists the first few of many names.
func QuoteSome(names []string) string {
	const shown = 6
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(names)-shown)
	}
	return strings.Join(quoted, ", ")
}
