package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// readDelimited reads CSV and its relatives.
func readDelimited(in *input, f *Frame, o Options) error {
	l := newLines(in.text(), f)
	first := l.peek()
	delimiter := o.Delimiter
	if o.Format == "tsv" {
		delimiter = cmp.Or(delimiter, "tab")
	}
	for name, d := range Delimiters {
		if len(first) > 0 && strings.EqualFold(strings.Trim(string(first[0]), `"`), "sep="+string(d)) { // Excel's hint
			delimiter = cmp.Or(delimiter, name)
			first[0] = nil
		}
	}
	if delimiter == "" {
		delimiter = detectDelimiter(l)
	}
	f.Format = delimiter + "-separated text"
	s := &splitter{lines: l, delimiter: Delimiters[delimiter]}
	records := sample(l, s.delimiter)
	if len(records) == 0 {
		if _, err := s.next(); !errors.Is(err, io.EOF) && err != nil {
			return err
		}
	}
	err := readRecords(f, records, s.next, o)
	f.Unterminated = l.unterminated
	noteSkipped(f, s.hollow, "row", " of empty cells")
	return err
}

// layout is where a table lies among a file's records.
type layout struct {
	*profile
	header *record
	after  int // the line after which data starts
}

// readRecords fills a frame from the records that next returns, of which
// sample is the beginning.
func readRecords(f *Frame, sample []*record, next func() (*record, error), o Options) error {
	if len(sample) == 0 {
		return Errorf("%s has no data", f.File)
	}
	l := layout{profile: newProfile(sample)}
	if o.Known == nil {
		l.header, l.after = l.findHeader(sample, o)
	} else {
		l.header, l.after = l.findKnownHeader(sample, o)
	}
	if l.header == nil && o.Header > 0 {
		return Errorf("%s: `header` says that the names are here, but the line is empty or past the end", f.line(o.Header))
	}
	body := slices.DeleteFunc(slices.Clone(sample), func(r *record) bool { return r.line <= l.after || l.isComment(r) })
	l.setColumns(f, body)
	if o.Known != nil && l.header == nil {
		f.Width, _ = commonWidth(body) // the last cell may be missing in every row
	}
	if o.Header == sweep.DetectHeader && l.header == nil {
		f.notef("found no header; if the first row is one, set `header: true`")
	} else if o.Header == sweep.DetectHeader && slices.ContainsFunc(l.header.fields, func(name []byte) bool { return kindOf(name) == number }) {
		f.notef("took line %d as the header, though it has numbers; if it is data, set `header: false`", l.header.line)
	}

	mark := DecimalMarks[o.Decimal]
	if mark == 0 {
		var err error
		if mark, err = detectDecimal(f, body); err != nil {
			return err
		}
	}
	if mark == ',' {
		f.Format += " with decimal commas"
	}
	return l.fill(f, next, newCellParser(o.Texts, mark), o.verbatimColumns(f))
}

// setColumns settles the width, which a trailing separator does not add to, and the names.
func (l *layout) setColumns(f *Frame, body []*record) {
	common, _ := commonWidth(body)
	for _, r := range body {
		if len(r.fields) == common {
			f.Width = max(f.Width, r.filled())
		}
	}
	if l.header == nil {
		return
	}
	for _, field := range l.header.fields[:l.header.filled()] {
		f.Names = append(f.Names, tidy(field))
	}
	if len(l.header.fields) == f.Width-1 && hasRowNames(body) {
		f.Names = slices.Insert(f.Names, 0, "")
	}
	f.Width = max(len(f.Names), min(f.Width, len(l.header.fields)))
	f.Names = append(f.Names, make([]string, f.Width-len(f.Names))...)
}

// hasRowNames reports whether the first column could be R's row names, which
// the header leaves out: all distinct, and none a fraction.
func hasRowNames(body []*record) bool {
	seen := map[string]bool{}
	for _, r := range body {
		name := r.fields[0]
		if x, isNumber := plainNumber(name, '.'); seen[string(name)] || isNumber && x != float64(int64(x)) {
			return false
		}
		seen[string(name)] = true
	}
	return true
}

func (l *layout) fill(f *Frame, next func() (*record, error), cells *cellParser, verbatim []int) error {
	var above, comments, repeats int
	for {
		r, err := next()
		switch {
		case errors.Is(err, io.EOF):
			noteSkipped(f, above, "line", " above the data; `header: LINE` says where the names are")
			noteSkipped(f, comments, "comment line", "")
			noteSkipped(f, repeats, "repeat", " of the header")
			if cells.dressed != "" {
				f.notef("read cells such as %q as plain numbers, without their units", cells.dressed)
			}
			return nil
		case err != nil:
			return err
		case l.header != nil && r.line == l.header.line:
		case l.isComment(r):
			comments++
		case r.line <= l.after:
			above++
		case l.header != nil && slices.EqualFunc(r.fields, l.header.fields, bytes.Equal) && kindOf(r.fields[r.filled()-1]) == word:
			repeats++
		default:
			if err := addRecord(f, r, cells, verbatim); err != nil {
				return err
			}
		}
	}
}

func noteSkipped(f *Frame, n int, noun, rest string) {
	if n > 0 {
		f.notef("skipped %s%s", phrase.Count(n, noun), rest)
	}
}

func addRecord(f *Frame, r *record, cells *cellParser, verbatim []int) error {
	if n := len(r.fields); n < f.Width {
		return Errorf("%s, column %s: the row ends after %d of %d cells; complete or remove it, unless the file is cut short", f.line(r.line), f.column(n), n, f.Width)
	} else if n > f.Width && r.filled() > f.Width {
		return Errorf("%s, column %d: the row has %d cells where %d are expected; quote any cell that holds the separator, or set `delimiter` or `header`",
			f.line(r.line), f.Width+1, r.filled(), f.Width)
	}
	row, err := f.addRow()
	if err != nil {
		return err
	}
	for j := range row {
		row[j] = cells.parse(r.fields[j])
	}
	for _, j := range verbatim {
		row[j] = cells.verbatim(r.fields[j])
	}
	f.Lines = append(f.Lines, r.line)
	return nil
}

// column names a column for a message.
func (f *Frame) column(j int) string {
	if j < len(f.Names) && f.Names[j] != "" {
		return fmt.Sprintf("%q", f.Names[j])
	}
	return fmt.Sprint(j + 1)
}
