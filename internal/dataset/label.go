package dataset

import (
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
)

// maxClasses is the most classes that a label may have.
const maxClasses = 10_000

// chooseLabel takes the column given, else the format's, else one named like a
// label, else the last.
func (s *sheet) chooseLabel(given string) (int, error) {
	if given != "" {
		return s.column("label", given)
	}
	if s.Label >= 0 {
		return s.Label, nil
	}
	var named []int
	for _, likely := range format.LabelNames {
		for j, name := range s.Names {
			if !s.taken[j] && (strings.EqualFold(name, likely) || len(likely) > 1 && isVariantOf(name, likely)) {
				named = append(named, j)
			}
		}
	}
	if len(named) > 1 {
		s.info.notef("took %q as the label, though %q could be it too; `label` settles it", s.names[named[0]], s.names[named[1]])
	}
	if len(named) > 0 {
		return named[0], nil
	}
	for j := s.Width - 1; j >= 0; j-- {
		if !s.taken[j] && !strings.EqualFold(s.names[j], "id") {
			s.info.notef("took the last column, %q, as the label; name another with `label` or --label", s.names[j])
			return j, nil
		}
	}
	return 0, errorf("%s has no column left to be the label", s.File)
}

func isVariantOf(name, likely string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(name), likely)
	return ok && slices.Contains([]string{"s", "es", "label", "name", "id"}, strings.TrimLeft(rest, " _-."))
}

// classify turns the label column into class indices or, if it is continuous
// and that is allowed, into targets.
func (s *sheet) classify(column int, t *Table, targets bool) error {
	v := s.values(column)
	s.info.Label = s.names[column]
	if targets && v.texts == 0 && v.tooVaried() {
		for _, row := range s.rows {
			t.Targets = append(t.Targets, row[column])
		}
		s.info.notef("the label looks continuous, with %d values from %.6g to %.6g, so classification refuses it%s",
			len(v.all), v.all[0].cell, v.all[len(v.all)-1].cell, s.likelyLabels(column))
		return nil
	}
	names := make([]string, len(v.all))
	for i, class := range v.all {
		names[i] = class.text
	}
	if v.areBooleans() {
		s.makeNumeric(column, v)
		v = s.values(column)
		names = nil
		for _, class := range v.all {
			names = append(names, []string{"false", "true"}[int(class.cell)])
		}
	}
	if err := s.checkLabel(column, v); err != nil {
		return err
	}
	s.noteLookalikes(column, v)
	indices := v.indices()
	t.Classes = len(v.all)
	s.info.ClassNames = names
	for _, row := range s.rows {
		t.Labels = append(t.Labels, int32(indices[cellKey(row[column])]))
	}
	return nil
}

// measure takes the label column as the numbers to predict.
func (s *sheet) measure(column int, t *Table) error {
	const largest = 1e100 // so that no square overflows
	v := s.values(column)
	if text := v.first((*value).isText); text != nil {
		return s.notANumber(column, text, "regression needs a numeric label, so fix the cell or name another column with `label` or --label")
	}
	if huge := v.first(func(x *value) bool { return math.Abs(x.cell) > largest }); huge != nil {
		return errorf("%s: a label must lie within ±%g; fix the cell", s.where(huge.firstRow, column), largest)
	}
	if len(v.all) == 1 {
		return errorf("%s: the label %q is %s in every row; name another with `label` or --label", s.File, s.names[column], v.all[0].text)
	}
	s.info.Label = s.names[column]
	for _, row := range s.rows {
		t.Targets = append(t.Targets, math.Float64frombits(canonicalBits(row[column])))
	}
	return nil
}

func (s *sheet) checkLabel(column int, v *values) error {
	if infinite := v.first(func(class *value) bool { return math.IsInf(class.cell, 0) }); infinite != nil {
		return errorf("%s: an infinity is no class; fix the cell", s.where(infinite.firstRow, column))
	}
	if stray := v.first((*value).isText); stray != nil && v.texts <= 2 && v.numbers > 2*v.texts {
		return s.notANumber(column, stray, "fix the cell")
	}
	if last := v.byCell[cellKey(s.rows[len(s.rows)-1][column])]; s.Unterminated && column == s.Width-1 && last.count == 1 && last.isText() {
		if whole := v.first(func(c *value) bool { return c.count > 1 && strings.HasPrefix(c.text, last.text) }); whole != nil {
			return errorf("%s: the file ends in %q, which looks like %q cut short; if it is whole, end the line", s.where(last.firstRow, column), last.text, whole.text)
		}
	}
	const wayOut = "name the label with `label` or --label"
	switch {
	case v.tooVaried() && v.texts == 0:
		return errorf("%s: the label %q looks continuous, with %d values in %d rows, and classification needs classes; %s%s\n  to predict it as a number, use `task: regression` or --task regression",
			s.File, s.names[column], len(v.all), len(s.rows), wayOut, s.likelyLabels(column))
	case v.tooVaried():
		return errorf("%s: the label %q looks like an identifier, with %d values in %d rows; %s%s",
			s.File, s.names[column], len(v.all), len(s.rows), wayOut, s.likelyLabels(column))
	case len(v.all) > maxClasses:
		return errorf("%s: the label %q has %d classes, more than the limit of %d", s.File, s.names[column], len(v.all), maxClasses)
	case len(v.all) == 1:
		return errorf("%s: the label %q has a single class, %q; %s%s", s.File, s.names[column], v.all[0].text, wayOut, s.likelyLabels(column))
	}
	return nil
}

// tooVaried reports whether the values are measurements or names rather than classes.
func (v *values) tooVaried() bool {
	distinct := len(v.all)
	cells := v.numbers + v.texts
	if v.texts == 0 && v.first((*value).isFraction) != nil {
		return distinct > 20 || distinct > 2 && 3*distinct > cells
	}
	if v.texts == 0 && distinct > 20 {
		// Class numbers lie close together; counts and ages leave gaps or thin tails.
		rare := 0
		for _, seen := range v.all {
			if seen.count == 1 {
				rare++
			}
		}
		if v.all[distinct-1].cell-v.all[0].cell >= float64(distinct) && 10*rare >= distinct {
			return true
		}
	}
	return distinct > 10 && 2*distinct > cells
}

// likelyLabels names the columns with the fewest distinct values.
func (s *sheet) likelyLabels(refused int) string {
	const most = 20
	counts := map[string]int{}
	var likely []string
	for j, name := range s.names {
		seen := map[uint64]bool{}
		for i := 0; i < len(s.rows) && len(seen) <= min(most, len(s.rows)/2); i++ {
			if cell := s.rows[i][j]; !format.IsMissing(cell) {
				seen[cellKey(cell)] = true
			}
		}
		if j != refused && len(seen) > 1 && len(seen) <= min(most, len(s.rows)/2) {
			likely = append(likely, name)
			counts[name] = len(seen)
		}
		if len(likely) > 1000 {
			break
		}
	}
	if len(likely) == 0 {
		return "; no other column looks like one"
	}
	slices.Reverse(likely) // labels tend to come last
	slices.SortStableFunc(likely, func(a, b string) int { return counts[a] - counts[b] })
	return "; likely: " + QuoteSome(likely)
}
