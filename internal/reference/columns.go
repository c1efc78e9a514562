package reference

import (
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
)

const (
	columnsIntroduction = "Every column that a table of this study can have. [Results](../results.md#the-tables) says what a row of each table is, and how to read one."

	declaredColumnsNote = "A sweep has only the columns that it has a use for: `validation_` ones if it has validation rows, and a classifier's or a regression's if some data set has that task.\n" +
		"[Parameters and metrics](parameters.md) explains the columns that are named after parameters."

	programColumnsNote = "Names in capitals stand for your own: `" + anyParam + "` for each parameter, `" + anyMetric + "` for each number that the program reports, and `" + anyText + "` for each text or list.\n" +
		"A name that would clash with another column [gets a prefix](../command.md#metrics)."
)

var columnTypes = map[table.Type]string{
	table.Text:   "text",
	table.Int:    "integer",
	table.Float:  "real",
	table.Bool:   "boolean",
	table.Floats: "list of reals",
	"":           "that of its values", // a program's parameter
}

func columnsFile(study string) string { return "columns-" + study + ".md" }

func columnsPage(s registry.Entry) string {
	p := newPage("Columns of the study " + code(s.Name))
	p.add(columnsIntroduction)
	if s.Form == sweep.UserProgram {
		p.add(programColumnsNote)
	} else {
		p.add(declaredColumnsNote)
	}

	var contents []string
	for _, name := range s.Tables.Names() {
		contents = append(contents, link(code(name), anchor(name)))
	}
	p.add("Tables: " + strings.Join(contents, ", ") + ".")

	for _, t := range s.Tables.Tables {
		p.add("## " + code(t.Name))
		if t.WhenEmpty != "" {
			p.add("For this table to have any rows, " + t.WhenEmpty + ".")
		}
		p.addTable([]string{"Column", "Type", "Meaning"}, columnRows(allColumns(s, t)))
	}
	return p.String()
}

// columnRows gives one row to columns that differ only in their names.
func columnRows(columns []table.Column) (rows [][]string) {
	for _, c := range columns {
		typeAndMeaning := []string{columnTypes[c.Type], c.Help}
		i := slices.IndexFunc(rows, func(row []string) bool { return slices.Equal(row[1:], typeAndMeaning) })
		if i < 0 {
			rows = append(rows, append([]string{code(c.Name)}, typeAndMeaning...))
		} else {
			rows[i][0] += ", " + code(c.Name)
		}
	}
	return rows
}
