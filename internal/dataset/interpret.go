package dataset

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

const fewestRows = 6

// interpret decides what each column and row is, and notes each decision.
func (s *sheet) interpret(d sweep.Dataset, e entry, targets bool) (*Table, *Info, error) {
	label, group, keep, err := s.assignColumns(d)
	if err != nil {
		return nil, nil, err
	}
	s.leaveOutKey(keep)
	s.respellTestRows(label, keep)
	if n := s.dropRows(func(row []float64) bool { return format.IsMissing(row[label]) }); n > 0 {
		s.info.notef("dropped %s without a label", phrase.Count(n, "row"))
	}
	if err := s.checkRows(); err != nil {
		return nil, nil, err
	}
	if e.dropConstant {
		s.dropConstantColumns()
	}
	features, err := s.chooseFeatures(keep)
	if err != nil {
		return nil, nil, err
	}
	if err := s.checkFeatures(); err != nil {
		return nil, nil, err
	}
	if err := s.handleMissing(features, d.Missing); err != nil {
		return nil, nil, err
	}
	if err := s.checkRows(); err != nil {
		return nil, nil, err
	}

	t := &Table{}
	if d.Regression {
		err = s.measure(label, t)
	} else {
		err = s.classify(label, t, targets)
	}
	if err != nil {
		return nil, nil, err
	}
	if t.Classes > 0 && len(e.classNames) == t.Classes && s.info.ClassNames[0] == "0" {
		s.info.ClassNames = e.classNames
	}
	if err := s.placeRows(t, group); err != nil {
		return nil, nil, err
	}
	s.recordEncoding(features, label)
	s.encode(features)
	t.Rows = s.rows
	return t, s.info, nil
}

// assignColumns resolves the keys that name columns. The group is -1 if there is none.
func (s *sheet) assignColumns(d sweep.Dataset) (label, group int, keep map[int]bool, err error) {
	keep, group = map[int]bool{}, -1
	var dropped []string
	for _, name := range d.Drop {
		j, err := s.column("drop", name)
		if err != nil {
			return 0, 0, nil, err
		}
		s.taken[j], dropped = true, append(dropped, s.names[j])
	}
	if dropped != nil {
		s.info.notef("dropped %s", QuoteSome(dropped))
	}
	for _, name := range d.Keep {
		j, err := s.column("keep", name)
		if err != nil {
			return 0, 0, nil, err
		}
		keep[j] = true
	}
	if d.Group != "" {
		if group, err = s.column("group", d.Group); err != nil {
			return 0, 0, nil, err
		}
		s.taken[group] = true
		s.info.Groups = 1 // counted once the rows are settled
	}
	if label, err = s.chooseLabel(d.Label); err == nil && s.taken[label] {
		err = errorf("%s: the label %q is also named by `drop` or `group`; take it out there, or choose another label", s.File, s.names[label])
	}
	s.taken[label] = true
	return label, group, keep, err
}

func (s *sheet) checkRows() error {
	if len(s.rows) < fewestRows {
		return errorf("%s: too few rows: %d are usable, and a sweep needs at least %d%s", s.File, len(s.rows), fewestRows, s.decisions())
	}
	return nil
}

func (s *sheet) checkFeatures() error {
	switch n := len(s.info.FeatureNames); {
	case n == 0 && s.Width == 1:
		return errorf("%s has a single column, and so no usable feature; if it should have more, set `delimiter`", s.File)
	case n == 0:
		return errorf("%s has no usable feature%s", s.File, s.decisions())
	case n > format.MaxColumns || n*len(s.rows) > format.MaxCells:
		return errorf("%s: once encoded, %d rows of %d features pass the limits of %d columns and %d cells",
			s.File, len(s.rows), n, format.MaxColumns, format.MaxCells)
	}
	return nil
}

// decisions appends the notes so far to an error that they may explain.
func (s *sheet) decisions() (text string) {
	for _, note := range s.info.Notes {
		text += "\n  " + note
	}
	return text
}

func (s *sheet) dropConstantColumns() {
	dropped := 0
	for j := range s.Width {
		if !s.taken[j] && !slices.ContainsFunc(s.rows, func(row []float64) bool { return cellKey(row[j]) != cellKey(s.rows[0][j]) }) {
			s.taken[j] = true
			dropped++
		}
	}
	s.info.notef("dropped %s", phrase.Count(dropped, "constant column"))
}

func (s *sheet) handleMissing(features []feature, policy string) error {
	missing := func(row []float64) int {
		return slices.IndexFunc(features, func(f feature) bool { return format.IsMissing(row[f.column]) })
	}
	if policy == sweep.DropMissing {
		if n := s.dropRows(func(row []float64) bool { return missing(row) >= 0 }); n > 0 {
			s.info.notef("dropped %s with missing cells", phrase.Count(n, "row"))
		}
		return nil
	}
	for i, row := range s.rows {
		first := missing(row)
		if first < 0 {
			continue
		} else if policy == sweep.RefuseMissing {
			return errorf("%s: the cell is missing; fill it, or set `missing` to mean or drop", s.where(i, features[first].column))
		}
		for _, f := range features[first:] {
			if format.IsMissing(row[f.column]) {
				s.info.MissingCells++
			}
		}
	}
	if s.info.MissingCells > 0 {
		s.info.notef("%s will take the training rows' mean; see `missing`", phrase.Count(s.info.MissingCells, "missing cell"))
	}
	return nil
}

// placeRows records each row's part, group and place in its source.
func (s *sheet) placeRows(t *Table, group int) error {
	if s.testFrom > 0 {
		t.TestFrom, _ = slices.BinarySearch(s.origins, int32(s.testFrom))
		if t.TestFrom == 0 || t.TestFrom == len(s.rows) {
			return errorf("%s: no training row or no test row is left%s", s.File, s.decisions())
		}
	}
	if last := len(s.origins) - 1; int(s.origins[last]) != last {
		s.info.SourceRows = slices.Clone(s.origins)
		for i := t.TestFrom; i <= last; i++ {
			s.info.SourceRows[i] -= int32(s.testFrom)
		}
	}
	if group < 0 {
		return nil
	}
	numbers := map[uint64]int32{}
	trainingGroups := 0
	for i, row := range s.rows {
		if i == t.TestFrom {
			trainingGroups = len(numbers)
		}
		number, seen := numbers[cellKey(row[group])]
		switch {
		case format.IsMissing(row[group]):
			return errorf("%s: the row has no group", s.where(i, group))
		case !seen:
			number = int32(len(numbers))
			numbers[cellKey(row[group])] = number
		case int(number) < trainingGroups:
			return errorf("%s: the group %q has training rows too, and must stay on one side", s.where(i, group), s.Texts.String(row[group]))
		}
		t.Groups = append(t.Groups, number)
	}
	return nil
}
