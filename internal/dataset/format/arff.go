package format

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
)

// attribute is an ARFF column's declaration.
type attribute struct {
	numeric bool
	// allowed holds a nominal attribute's values, as the bits of their cells.
	allowed map[uint64]bool
	// unset is what a sparse row means by leaving the column out.
	unset float64
}

type arffReader struct {
	frame      *Frame
	split      splitter
	cells      *cellParser
	attributes []attribute
	verbatim   []int
}

// readARFF reads dense and sparse rows. Nominal values are read as a CSV file's
// would be, so that the two formats give the same table.
func readARFF(in *input, f *Frame, o Options) error {
	f.Format = "ARFF"
	l := newLines(in.text(), f)
	r := arffReader{frame: f, split: splitter{lines: l, delimiter: ',', arff: true}, cells: newCellParser(o.Texts, '.')}
	inData := false
	for line, ok := l.next(); ok; line, ok = l.next() {
		line = bytes.TrimSpace(line)
		var err error
		switch {
		case len(line) == 0 || line[0] == '%':
		case inData:
			err = r.row(line)
			if err == nil {
				err = r.checkRow()
			}
		case hasKeyword(line, "@attribute"):
			err = r.declare(line[len("@attribute"):])
		case hasKeyword(line, "@data"):
			inData = true
			f.Width = len(f.Names)
			r.verbatim = o.verbatimColumns(f)
		case !hasKeyword(line, "@relation"):
			err = r.errorf("expected @relation, @attribute or @data")
		}
		if err != nil {
			return err
		}
	}
	if l.err() == nil && !inData {
		return r.errorf("the file ends before @data; it may be cut short")
	}
	return l.err()
}

func hasKeyword(line []byte, keyword string) bool {
	return len(line) >= len(keyword) && strings.EqualFold(string(line[:len(keyword)]), keyword)
}

func (r *arffReader) errorf(format string, args ...any) error {
	return Errorf("%s: "+format, append([]any{r.frame.line(r.split.lines.number)}, args...)...)
}

// cut takes one word, quoted or not, off the front of the text.
func (r *arffReader) cut(text []byte) (word, rest []byte, err error) {
	text = bytes.TrimSpace(text)
	if len(text) > 0 && (text[0] == '\'' || text[0] == '"') {
		r.split.unquoted = nil
		r.split.record = record{line: r.split.lines.number}
		rest, err = r.split.unquote(text)
		return r.split.unquoted, bytes.TrimSpace(rest), err
	}
	end := bytes.IndexAny(text, " \t,{")
	if end < 0 {
		end = len(text)
	}
	return text[:end], bytes.TrimSpace(text[end:]), nil
}

func (r *arffReader) declare(text []byte) error {
	name, kind, err := r.cut(text)
	if err != nil {
		return err
	}
	r.frame.Names = append(r.frame.Names, tidy(name))
	var a attribute
	switch end := bytes.LastIndexByte(kind, '}'); {
	case end > 0 && kind[0] == '{':
		if err := r.split.split(kind[1:end]); err != nil {
			return err
		}
		for _, value := range r.split.record.fields {
			if text := tidy(value); text != "?" && text != "" && kindOf(value) == empty { // a declared NA is a value
				r.cells.known[string(value)] = r.cells.texts.cell(text)
			}
		}
		a.allowed = map[uint64]bool{}
		a.unset = r.cells.parse(r.split.record.fields[0])
		for _, value := range r.split.record.fields {
			a.allowed[math.Float64bits(r.cells.parse(value))] = true
		}
	case hasKeyword(kind, "numeric"), hasKeyword(kind, "real"), hasKeyword(kind, "integer"):
		a.numeric = true
	case hasKeyword(kind, "string"), hasKeyword(kind, "date"):
		a.unset = Missing
	default:
		return r.errorf("the type %q is not numeric, string, date or a list in braces", tidy(kind))
	}
	r.attributes = append(r.attributes, a)
	return r.frame.checkSize(1, float64(len(r.attributes)))
}

func (r *arffReader) row(line []byte) error {
	if line[0] == '{' {
		return r.sparseRow(line[1:])
	}
	r.split.delimiter = ','
	if bytes.IndexByte(line, ',') < 0 {
		r.split.delimiter = spaces
	}
	if err := r.split.split(line); err != nil {
		return err
	}
	return addRecord(r.frame, &r.split.record, r.cells, r.verbatim)
}

func (r *arffReader) sparseRow(line []byte) error {
	line, closed := bytes.CutSuffix(line, []byte("}"))
	if !closed {
		return r.errorf("a sparse row has no closing brace; the file may be cut short")
	}
	row, err := r.frame.addRow()
	if err != nil {
		return err
	}
	r.frame.Lines = append(r.frame.Lines, r.split.lines.number)
	for j, a := range r.attributes {
		row[j] = a.unset
	}
	for line = bytes.TrimSpace(line); len(line) > 0; line = bytes.TrimPrefix(line, []byte(",")) {
		var index, value []byte
		if index, line, err = r.cut(line); err != nil {
			return err
		}
		j, err := strconv.Atoi(string(index))
		if err != nil || j < 0 || j >= len(row) {
			return r.errorf("%q is no attribute's index; they run from 0 to %d", tidy(index), len(row)-1)
		}
		if value, line, err = r.cut(line); err != nil {
			return err
		}
		row[j] = r.cells.parse(value)
	}
	return nil
}

// checkRow holds the last row to the declarations.
func (r *arffReader) checkRow() error {
	f := r.frame
	last := len(f.Rows) - 1
	for j, cell := range f.Rows[last] {
		a := &r.attributes[j]
		if a.numeric && IsText(cell) && !slices.Contains(r.verbatim, j) {
			return Errorf("%s, column %s: %q is not a number; fix the cell", f.Where(last), f.column(j), f.Texts.String(cell))
		}
		if a.allowed != nil && !IsMissing(cell) && !a.allowed[math.Float64bits(cell)] && !slices.Contains(r.verbatim, j) {
			return Errorf("%s, column %s: %q is not among the declared values", f.Where(last), f.column(j), f.Texts.String(cell))
		}
	}
	return nil
}
