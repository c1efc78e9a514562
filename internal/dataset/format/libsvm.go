package format

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
)

var libsvmLine = regexp.MustCompile(`^[-+]?[\d.]+(\s+qid:\d+)?(\s+\d+:[-+.\deE]+)+\s*(#.*)?$`)

type sparseCell struct {
	row, column int32
	value       float64
}

// libsvmReader keeps the cells sparse until the width is known.
type libsvmReader struct {
	*Frame
	parser *cellParser
	cells  []sparseCell
}

// readLIBSVM reads lines of a label and index:value pairs. The label comes first,
// and index 0 always has a column, since only all the files of a data set
// together show whether indices start at 0 or 1.
func readLIBSVM(in *input, f *Frame, o Options) error {
	f.Format = "LIBSVM"
	f.Label = 0
	f.Sparse = true
	f.Width = 2
	l := newLines(in.text(), f)
	r := libsvmReader{Frame: f, parser: newCellParser(o.Texts, '.')}
	for line, ok := l.next(); ok; line, ok = l.next() {
		line, _, _ = bytes.Cut(line, []byte("#"))
		if fields := bytes.Fields(line); len(fields) > 0 {
			if err := cmp.Or(r.row(l.number, fields), f.checkSize(float64(len(f.Lines)), float64(f.Width))); err != nil {
				return err
			}
		}
	}
	err := l.err()
	for err == nil && len(f.Rows) < len(f.Lines) {
		_, err = f.addRow()
	}
	for i := 0; err == nil && i < len(r.cells); i++ {
		f.Rows[r.cells[i].row][r.cells[i].column] = r.cells[i].value
	}
	return err
}

func (r *libsvmReader) row(line int, fields [][]byte) error {
	fault := func(j int, cause string) error {
		return Errorf("%s, column %d: %.40q %s", r.line(line), j+1, fields[j], cause)
	}
	if bytes.ContainsAny(fields[0], ":,") {
		return fault(0, "is not one label, with which a line must start")
	}
	row := int32(len(r.Lines))
	start := len(r.cells)
	r.cells = append(r.cells, sparseCell{row, 0, r.parser.parse(fields[0])})
	r.Lines = append(r.Lines, line)
	for j := 1; j < len(fields); j++ {
		name, value, _ := bytes.Cut(fields[j], []byte(":"))
		index, err := strconv.Atoi(string(name))
		switch cell := r.parser.parse(value); {
		case string(name) == "qid":
		case len(value) == 0 || err != nil || index < 0 || IsText(cell):
			return fault(j, "is not index:number; the file may be cut short")
		case index > MaxColumns-2:
			return fault(j, "is beyond the limit of "+strconv.Itoa(MaxColumns)+" columns")
		default:
			r.cells = append(r.cells, sparseCell{row, int32(index + 1), cell})
			r.Width = max(r.Width, index+2)
			r.IndexZero = r.IndexZero || index == 0
		}
	}
	added := r.cells[start:]
	slices.SortFunc(added, func(a, b sparseCell) int { return cmp.Compare(a.column, b.column) })
	for i := 1; i < len(added); i++ {
		if added[i].column == added[i-1].column {
			return Errorf("%s: the index %d is given twice", r.line(line), added[i].column-1)
		}
	}
	return nil
}
