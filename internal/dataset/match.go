package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// ColumnsError is an *Error that names the columns which a file lacks.
type ColumnsError struct{ error }

func (e ColumnsError) Unwrap() error { return e.error }

// match returns the column of each input: by name where the training data and
// the file both have names, and else by position.
func (s *sheet) match(d sweep.Dataset, e *Encoding, inputs []Input) ([]int, error) {
	if s.Names != nil {
		// A header may also use the names that were made up for training.
		if columns, err := s.matchNames(inputs); e.Named || err == nil {
			return columns, err
		}
	}
	if s.Sparse {
		return s.matchIndices(e, inputs)
	}
	return s.matchPositions(d, e, inputs)
}

func (s *sheet) matchNames(inputs []Input) ([]int, error) {
	exact := map[string]int{}
	folded := map[string][]int{}
	needed := map[string]bool{}
	for _, in := range inputs {
		needed[in.Name] = true
	}
	for j, name := range s.names {
		exact[name] = j
		if !needed[name] {
			folded[format.Fold(name)] = append(folded[format.Fold(name)], j)
		}
		if j < len(s.Names) && name != s.Names[j] && needed[s.Names[j]] && !needed[name] {
			return nil, errorf("%s: %q could be column %d or %d; rename or remove one", s.File, s.Names[j], exact[s.Names[j]]+1, j+1)
		}
	}
	var columns []int
	var missing []string
	for _, in := range inputs {
		j, found := exact[in.Name]
		switch alike := folded[format.Fold(in.Name)]; {
		case found:
			columns = append(columns, j)
		case len(alike) > 1:
			return nil, errorf("%s: %q could be column %d or %d; rename or remove one", s.File, in.Name, alike[0]+1, alike[1]+1)
		case len(alike) == 1:
			columns = append(columns, alike[0])
			folded[format.Fold(in.Name)] = nil
		default:
			missing = append(missing, strconv.Quote(in.Name))
		}
	}
	if missing != nil {
		return nil, ColumnsError{errorf("%s lacks %s that the model needs: %s; it has %s; add or rename columns to match%s",
			s.File, phrase.Count(len(missing), "column"), strings.Join(missing, ", "), QuoteSome(s.names), s.decisions())}
	}
	return columns, nil
}

// matchIndices matches a sparse file, whose width says little: it leaves out zeros.
func (s *sheet) matchIndices(e *Encoding, inputs []Input) ([]int, error) {
	first := 2 // after the label and index 0
	if s.IndexZero {
		first = 1
	}
	columns := make([]int, len(inputs))
	width := e.Columns
	for i, in := range inputs {
		columns[i] = in.Column
		if !e.Sparse {
			columns[i] = first + i
			width = first + len(inputs)
		}
	}
	switch {
	case e.Sparse && s.IndexZero && slices.Contains(e.Unused, 1):
		return nil, errorf("%s has the index 0, and the training data's features start at 1", s.File)
	case e.Sparse && s.Width > width:
		s.info.notef("ignored the indices above %d, which training never saw", width-2)
	case !e.Sparse && (s.Width > width || s.Width < width && e.Unused != nil):
		return nil, errorf("%s has %s, and the model needs %d", s.File, phrase.Count(s.Width-first, "feature"), len(inputs))
	case !e.Sparse:
		s.info.notef("took the indices from %d to be the model's %s, in order", first-1, phrase.Count(len(inputs), "column"))
	}
	s.widen(width)
	s.names, _ = columnNames(s.Frame)
	return columns, nil
}

func (s *sheet) widen(width int) {
	if s.Width < width {
		for i, row := range s.rows {
			s.rows[i] = append(row, make([]float64, width-len(row))...)
		}
		s.Width = width
	}
}

func (s *sheet) matchPositions(d sweep.Dataset, e *Encoding, inputs []Input) ([]int, error) {
	free, labelled, err := s.freeColumns(d)
	if err != nil {
		return nil, err
	}
	var columns []int
	var how string
	// Empty columns at the end are missing cells, or else a separator that ends each line.
	for n := len(free); n > 0; n-- {
		places, way := e.placesAmong(n, labelled, inputs)
		if places != nil && columns != nil && !slices.Equal(places, columns) {
			return nil, errorf("%s ends in an empty column, so it could hold %s, or %s; add a header, or name columns with --label or --drop", s.File, how, way)
		} else if places != nil && columns == nil {
			columns, how = places, way
		}
		if s.Lines == nil || slices.ContainsFunc(s.rows, func(row []float64) bool { return !format.IsMissing(row[free[n-1]]) }) {
			break
		}
	}
	if columns == nil {
		counts := fmt.Sprintf("the model needs %d", len(inputs))
		if !e.Sparse {
			counts += fmt.Sprintf(", or the training data's %d with or without the label", e.Columns)
		}
		return nil, errorf("%s has %s to match by position, and %s; name any others with --label or --drop%s",
			s.File, phrase.Count(len(free), "column"), counts, s.decisions())
	}
	s.info.notef("matched the columns by position, as %s", how)
	for i, place := range columns {
		columns[i] = free[place]
	}
	return columns, nil
}

// freeColumns returns the columns that are not set apart as the label or as of no use.
func (s *sheet) freeColumns(d sweep.Dataset) (free []int, labelled bool, err error) {
	for key, names := range map[string][]string{"label": {d.Label}, "group": {d.Group}, "drop": d.Drop} {
		for _, name := range names {
			if name == "" || key == "label" && s.Label >= 0 {
				continue
			}
			j, err := s.column(key, name)
			if err != nil {
				return nil, false, err
			}
			s.taken[j] = true
		}
	}
	for j := range s.Width {
		index := j == 0 && s.Names != nil && (s.Names[0] == "" || indexName.MatchString(s.Names[0]))
		if !s.taken[j] && j != s.Label && !index && s.names[j] != s.KeyName {
			free = append(free, j)
		}
	}
	return free, d.Label != "" || s.Label >= 0, nil
}

// placesAmong returns the inputs' places among n columns, and what those must
// be. It returns nil if no layout has that many.
func (e *Encoding) placesAmong(n int, labelled bool, inputs []Input) (places []int, how string) {
	for i, in := range inputs {
		switch {
		case n == len(inputs):
			places, how = append(places, i), "the model's "+phrase.Count(n, "column")
		case e.Sparse:
			return nil, ""
		case n == e.Columns && !labelled:
			places = append(places, in.Column)
			how = "those of the training data"
		case n == e.Columns-1:
			if in.Column > e.Label {
				in.Column--
			}
			places = append(places, in.Column)
			how = "those of the training data without its label"
		}
	}
	return places, how
}
