package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
)

// respellTestRows gives the test rows' classes and categories the training rows' spelling, where the
// two differ only in case, spacing or final punctuation. Files that were written apart often do.
func (s *sheet) respellTestRows(label int, keep map[int]bool) {
	if s.testFrom == 0 {
		return
	}
	train := &sheet{Frame: s.Frame, rows: s.rows[:s.testFrom]}
	test := &sheet{Frame: s.Frame, rows: s.rows[s.testFrom:]}
	for j, hasText := range test.textColumns() {
		if !hasText || s.taken[j] && j != label {
			continue
		}
		known := train.values(j)
		if j != label && !keep[j] && known.rarelyRepeat() {
			continue
		}
		if changes := test.respell(j, known); changes != nil {
			s.info.notef("read the test rows' %q as training spells it: %s", s.names[j], strings.Join(changes, ", "))
		}
	}
}

func (s *sheet) textColumns() []bool {
	hasText := make([]bool, s.Width)
	for _, row := range s.rows {
		for j, cell := range row {
			hasText[j] = hasText[j] || format.IsText(cell)
		}
	}
	return hasText
}

// respell replaces each value that is not known by the one known value that is like it, and describes the first few.
func (s *sheet) respell(column int, known *values) (changes []string) {
	const shown = 4
	alike := known.byLikeness()
	replacements := map[uint64]float64{}
	for _, v := range s.values(column).all {
		if like := alike[likeness(v.text)]; known.byCell[cellKey(v.cell)] == nil && len(like) == 1 {
			replacements[cellKey(v.cell)] = like[0].cell
			changes = append(changes, fmt.Sprintf("%.40q as %.40q", v.text, like[0].text))
		}
	}
	for _, row := range s.rows {
		if cell, replaced := replacements[cellKey(row[column])]; replaced {
			row[column] = cell
		}
	}
	if len(changes) > shown {
		return slices.Concat(changes[:shown], []string{fmt.Sprintf("and %d more", len(changes)-shown)})
	}
	return changes
}
