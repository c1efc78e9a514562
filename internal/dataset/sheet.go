package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
)

// sheet is a data set's frames as one, on its way to becoming a Table.
type sheet struct {
	*format.Frame // the first, for what all share
	frames        []*format.Frame
	names         []string
	rows          [][]float64
	// origins gives each row's place among all the frames' rows.
	origins  []int32
	testFrom int // as a place among all the frames' rows, or 0
	// taken marks the columns that are no features.
	taken map[int]bool
	info  *Info
}

// join pools the training frames, and appends the test frames.
func join(train, test []*format.Frame) (*sheet, error) {
	s := &sheet{Frame: train[0], frames: slices.Concat(train, test), testFrom: train[0].TestFrom, taken: map[int]bool{}}
	s.info = &Info{Format: s.Format, Image: s.Image}
	if s.testFrom > 0 && len(test) > 0 {
		return nil, errorf("%s has a test part of its own; remove `test_path`", s.File)
	}
	for _, f := range s.frames[1:] {
		if err := align(s.Frame, f); err != nil {
			return nil, err
		}
	}
	for i, f := range s.frames {
		if i == len(train) {
			s.testFrom = len(s.rows)
		}
		s.rows = append(s.rows, f.Rows...)
		for _, note := range f.Notes {
			if !slices.Contains(s.info.Notes, note) {
				s.info.Notes = append(s.info.Notes, note)
			}
		}
	}
	if s.Sparse && !slices.ContainsFunc(s.frames, func(f *format.Frame) bool { return f.IndexZero }) {
		s.taken[1] = true // indices start at 1
	}
	s.origins = make([]int32, len(s.rows))
	for i := range s.origins {
		s.origins[i] = int32(i)
	}
	var repeated []string
	if s.names, repeated = columnNames(s.Frame); len(repeated) > 0 {
		s.info.notef("renamed repeated column names to %s", QuoteSome(repeated))
	}
	return s, nil
}

// columnNames gives every column a name of its own, and lists those it changed.
func columnNames(f *format.Frame) (names, repeated []string) {
	names = make([]string, f.Width)
	copy(names, f.Names)
	uses := make(map[string]int, len(f.Names))
	for _, name := range f.Names {
		uses[name] = 0
	}
	for j, name := range names {
		switch {
		case name == "" && j == f.Label:
			names[j] = cmp.Or(f.LabelName, "label")
		case name == "" && f.Sparse:
			names[j] = "feature_" + strconv.Itoa(j-1)
		case name == "":
			names[j] = "column_" + strconv.Itoa(j+1)
		default:
			for uses[name]++; uses[name] > 1; uses[name]++ {
				names[j] = name + "_" + strconv.Itoa(uses[name])
				if _, exists := uses[names[j]]; !exists {
					repeated = append(repeated, names[j])
					break
				}
			}
		}
	}
	return names, repeated
}

// align gives a later frame the columns of the first, in its order.
func align(first, f *format.Frame) error {
	if first.Sparse && f.Sparse {
		width := max(first.Width, f.Width)
		for _, sparse := range []*format.Frame{first, f} {
			for i, row := range sparse.Rows {
				sparse.Rows[i] = append(row, make([]float64, width-len(row))...)
			}
			sparse.Width = width
		}
	}
	named := first.Names != nil && f.Names != nil
	if f.Width < first.Width || f.Width > first.Width && !named {
		return errorf("%s has %d columns, and %s has %d", f.File, f.Width, first.File, first.Width)
	}
	if !named || slices.Equal(first.Names, f.Names) {
		return nil
	}
	wanted, _ := columnNames(first)
	given, _ := columnNames(f)
	places := map[string]int{}
	for j, name := range given {
		places[strings.ToLower(name)] = j
		places[name] = j
	}
	order := make([]int, len(wanted))
	for j, name := range wanted {
		var found bool
		if order[j], found = places[name]; !found {
			if order[j], found = places[strings.ToLower(name)]; !found {
				return errorf("%s has no column %q, as %s does %s", f.File, name, first.File, phrase.Hint(name, given))
			}
		}
	}
	for i, row := range f.Rows {
		before := slices.Clone(row)
		for j, from := range order {
			row[j] = before[from]
		}
		f.Rows[i] = row[:len(order)]
	}
	if extra := f.Width - first.Width; extra > 0 {
		f.Notes = append(f.Notes, fmt.Sprintf("ignored %s of %s that %s lacks", phrase.Count(extra, "column"), f.File, first.File))
	}
	return nil
}

// column finds what a key names: by name, by name in any case, or by place from 1.
func (s *sheet) column(key, name string) (int, error) {
	name = strings.TrimSpace(name)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		var found []int
		for j, candidate := range s.names {
			if same(candidate, name) || j < len(s.Names) && same(s.Names[j], name) {
				found = append(found, j)
			}
		}
		if len(found) > 1 {
			return 0, errorf("%s: `%s: %s` could be column %d or %d; give the number instead", s.File, key, name, found[0]+1, found[1]+1)
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	n, err := strconv.Atoi(name)
	switch {
	case err == nil && n >= 1 && n <= s.Width:
		return n - 1, nil
	case err == nil:
		return 0, errorf("%s: `%s: %d` is no column; they are counted from 1 to %d", s.File, key, n, s.Width)
	case s.Names == nil:
		return 0, errorf("%s has no header, so `%s` takes a column's number from 1 to %d, not %q; if the first row is one, set `header: true`",
			s.File, key, s.Width, name)
	}
	return 0, errorf("%s has no column %q for `%s` %s", s.File, name, key, phrase.Hint(name, s.names))
}

// where names a cell's file, line and column.
func (s *sheet) where(row, column int) string {
	at := int(s.origins[row])
	for _, f := range s.frames {
		if at < len(f.Rows) {
			return f.WhereCell(at, s.names[column])
		}
		at -= len(f.Rows)
	}
	return s.File
}

// dropRows removes rows, and returns how many.
func (s *sheet) dropRows(unwanted func(row []float64) bool) int {
	kept := 0
	for i, row := range s.rows {
		if !unwanted(row) {
			s.rows[kept], s.origins[kept] = row, s.origins[i]
			kept++
		}
	}
	dropped := len(s.rows) - kept
	s.rows = s.rows[:kept]
	s.origins = s.origins[:kept]
	return dropped
}
