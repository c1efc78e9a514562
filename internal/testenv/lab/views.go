package lab

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv" //nolint:revive // as in the tests that this serves
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// Rows is a whole table.
type Rows []table.Record

// Table builds one of the run's tables.
func (l *Lab) Table(name string) (rows Rows) {
	tables := Must(view.Build(l.t.Context(), l.Source(), name))(l.t)
	defer tables.Close()
	reader := Must(tables.Reader(name))(l.t)
	record := table.NewRecord(reader.Columns)
	Check(l.t, reader.Rows(func(row table.Row) error {
		record.Row = slices.Clone(row)
		rows = append(rows, record)
		return nil
	}))
	return rows
}

// Show writes some columns on one line, with floats to three digits.
func (rows Rows) Show(columns ...string) string {
	var lines []string
	for _, row := range rows {
		var cells []string
		for _, column := range columns {
			if x, isFloat := row.Cell(column).(float64); isFloat {
				cells = append(cells, fmt.Sprintf("%.3g", x))
			} else {
				cells = append(cells, fmt.Sprint(row.Cell(column)))
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "; ")
}

// Report reads the whole run's report.
func (l *Lab) Report() *report.Report {
	tables := Must(view.Open(l.t.Context(), l.Source(), l.Study.Report.Tables()...))(l.t)
	defer tables.Close()
	return Must(report.Load(l.t.Context(), tables, l.Study.Report))(l.t)
}

// Select reads a report on the configurations with some ids.
func (l *Lab) Select(ids ...string) *report.Report {
	tables := Must(view.Open(l.t.Context(), l.Source(), l.Study.Report.Tables()...))(l.t)
	defer tables.Close()
	selection := report.Selection{Source: tables.Source, Tables: tables, Collected: tables.Collected, Configs: map[string]bool{}}
	for _, id := range ids {
		selection.Configs[id] = true
	}
	return Must(report.LoadSelection(l.t.Context(), selection, l.Study.Report))(l.t)
}

// Page returns the report's HTML.
func (l *Lab) Page() string {
	var page bytes.Buffer
	Check(l.t, l.Report().WriteHTML(&page))
	return page.String()
}

var markup = regexp.MustCompile(`(?s)<svg.*?</svg>|<style>.*?</style>|<script>.*?</script>|<[^>]*>`)

// Text returns the report's words, without its markup and figures.
func (l *Lab) Text() string { return textOf(l.Page()) }

func textOf(page string) string { return html.UnescapeString(markup.ReplaceAllString(page, "")) }

// Says fails the test unless the report has all the texts, and no NaN in its words or figures.
func (l *Lab) Says(wanted ...string) {
	l.t.Helper()
	page := l.Page()
	text := textOf(page)
	if strings.Contains(page, "NaN,") || strings.Contains(text, "NaN") {
		l.t.Fatalf("there is a NaN in\n%s", text)
	}
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			l.t.Fatalf("want %q in\n%s", want, text)
		}
	}
}

// Figures writes the figures, checks the files, and returns their names, sorted.
func (l *Lab) Figures() (names []string) {
	dir := l.t.TempDir()
	_, _, err := l.Report().WriteFigures(dir, 0)
	Check(l.t, err)
	for _, path := range Must(filepath.Glob(filepath.Join(dir, "*.svg")))(l.t) {
		Check(l.t, checkXML(Must(os.ReadFile(path))(l.t)))
		stem := strings.TrimSuffix(path, ".svg")
		pdf := Must(os.ReadFile(stem + ".pdf"))(l.t)
		if !bytes.HasPrefix(pdf, []byte("%PDF")) {
			l.t.Errorf("%s has no PDF", path)
		}
		names = append(names, filepath.Base(stem))
	}
	slices.Sort(names)
	return names
}

// HasFigures fails the test unless a data set's figures, named with spaces between, are all that the report has.
func (l *Lab) HasFigures(dataset, names string) {
	l.t.Helper()
	var want []string
	for _, name := range strings.Fields(names) {
		want = append(want, dataset+"-"+name)
	}
	slices.Sort(want)
	if got := l.Figures(); !slices.Equal(got, want) {
		l.t.Errorf("%s\n got %v\nwant %v", l.Run.Source, got, want)
	}
}

func checkXML(content []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(content))
	for {
		_, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
