package dataset

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
)

// value is one of a column's distinct cells.
type value struct {
	cell     float64
	text     string
	count    int
	firstRow int
}

// values are a column's distinct cells, without the missing one. They are sorted
// by number if all are numbers, and else by text.
type values struct {
	all            []*value
	byCell         map[uint64]*value
	numbers, texts int // cells of each kind
}

func cellKey(cell float64) uint64 {
	if cell == 0 { // also -0
		return 0
	}
	return math.Float64bits(cell)
}

func (s *sheet) values(column int) *values {
	v := &values{byCell: map[uint64]*value{}}
	for i, row := range s.rows {
		cell := row[column]
		if format.IsMissing(cell) {
			continue
		}
		if format.IsText(cell) {
			v.texts++
		} else {
			v.numbers++
		}
		seen := v.byCell[cellKey(cell)]
		if seen == nil {
			seen = &value{cell: cell, text: s.Texts.String(cell), firstRow: i}
			v.byCell[cellKey(cell)] = seen
			v.all = append(v.all, seen)
		}
		seen.count++
	}
	slices.SortFunc(v.all, func(a, b *value) int {
		if v.texts == 0 {
			return cmp.Compare(a.cell, b.cell)
		}
		return strings.Compare(a.text, b.text)
	})
	return v
}

// indices maps each cell's key to its place in the sorted values.
func (v *values) indices() map[uint64]int {
	indices := make(map[uint64]int, len(v.all))
	for i, seen := range v.all {
		indices[cellKey(seen.cell)] = i
	}
	return indices
}

// first returns the value that meets a condition earliest in the file, or nil.
func (v *values) first(meets func(*value) bool) (found *value) {
	for _, seen := range v.all {
		if meets(seen) && (found == nil || seen.firstRow < found.firstRow) {
			found = seen
		}
	}
	return found
}

func (v *value) isText() bool { return format.IsText(v.cell) }

func (v *value) isFraction() bool { return !v.isText() && v.cell != math.Trunc(v.cell) }

// truth returns 1 for true and 0 for false, in any case.
func (v *value) truth() (float64, bool) {
	if strings.EqualFold(v.text, "true") {
		return 1, true
	}
	return 0, strings.EqualFold(v.text, "false")
}

func (v *values) areBooleans() bool {
	return v.texts > 0 && v.first(func(seen *value) bool {
		_, ok := seen.truth()
		return !ok && seen.cell != 0 && seen.cell != 1
	}) == nil
}

// makeNumeric rewrites a column of booleans as 0 and 1.
func (s *sheet) makeNumeric(column int, v *values) {
	for _, row := range s.rows {
		if format.IsText(row[column]) {
			row[column], _ = v.byCell[cellKey(row[column])].truth()
		}
	}
}

// likeness is a text without its case, width, spacing and final punctuation.
func likeness(text string) string {
	return strings.Join(strings.Fields(strings.TrimRight(format.Fold(width.Fold.String(text)), ".,;")), " ")
}

// byLikeness gathers the values that may be one, spelt in several ways.
func (v *values) byLikeness() map[string][]*value {
	alike := map[string][]*value{}
	for _, seen := range v.all {
		key := likeness(seen.text)
		alike[key] = append(alike[key], seen)
	}
	return alike
}

func (v *values) quoteSome() string {
	if len(v.all) == 0 {
		return "none"
	}
	texts := make([]string, len(v.all))
	for i, seen := range v.all {
		texts[i] = seen.text
	}
	return QuoteSome(texts)
}

// noteLookalikes warns of values that may be one, spelt in two ways.
func (s *sheet) noteLookalikes(column int, v *values) {
	folded := map[string]string{}
	for _, seen := range v.all {
		key := likeness(seen.text)
		if other, taken := folded[key]; taken {
			s.info.notef("%q has both %.40q and %.40q, which are kept apart", s.names[column], other, seen.text)
			return
		}
		folded[key] = seen.text
	}
}
