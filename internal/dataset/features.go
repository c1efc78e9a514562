package dataset

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pcsweep/pcsweep/internal/dataset/format"
)

// A text column with more values than this is left out unless it is kept.
const mostCategories = 50

// feature is a column that stays, as a number or as one column per category.
type feature struct {
	column     int
	categories []string
	places     map[uint64]int // of a cell's key among the categories
}

// census is what one pass over the rows learns of a column.
type census struct{ text, infinite, present bool }

// chooseFeatures decides the fate of each column that is not yet taken.
func (s *sheet) chooseFeatures(keep map[int]bool) ([]feature, error) {
	seen := make([]census, s.Width)
	for _, row := range s.rows {
		for j, cell := range row {
			if math.Abs(cell) <= math.MaxFloat64 {
				seen[j].present = true
			} else if !format.IsMissing(cell) {
				seen[j] = census{seen[j].text || format.IsText(cell), seen[j].infinite || math.IsInf(cell, 0), true}
			}
		}
	}
	var features []feature
	var encoded, reasons []string
	leftOut := map[string][]string{}
	for j, name := range s.names {
		if s.taken[j] {
			continue
		}
		categories, reason, err := s.judge(j, seen[j], keep[j])
		switch {
		case err != nil:
			return nil, err
		case reason != "":
			if leftOut[reason] == nil {
				reasons = append(reasons, reason)
			}
			leftOut[reason] = append(leftOut[reason], name)
		case categories == nil:
			features = append(features, feature{column: j})
			s.info.FeatureNames = append(s.info.FeatureNames, name)
		default:
			f := feature{column: j, places: categories.indices()}
			s.noteLookalikes(j, categories)
			for _, category := range categories.all {
				f.categories = append(f.categories, category.text)
				s.info.FeatureNames = append(s.info.FeatureNames, name+"="+category.text)
			}
			features = append(features, f)
			encoded = append(encoded, name)
		}
	}
	for _, reason := range reasons {
		s.info.notef("left out %s: %s", QuoteSome(leftOut[reason]), reason)
	}
	if encoded != nil {
		s.info.notef("one-hot encoded %s", QuoteSome(encoded))
	}
	return features, nil
}

// judge returns a column's categories if it is to be one-hot encoded, or the
// reason for leaving it out, or neither for a number.
func (s *sheet) judge(j int, seen census, keep bool) (categories *values, reason string, err error) {
	if !keep {
		reason = s.identifier(j)
		if reason != "" {
			return nil, reason, nil
		}
	}
	switch {
	case !seen.present:
		return nil, "no values", nil
	case seen.infinite && !seen.text:
		row := slices.IndexFunc(s.rows, func(row []float64) bool { return math.IsInf(row[j], 0) })
		return nil, "", errorf("%s: the value is infinite; %s", s.where(row, j), fixOrDrop)
	case !seen.text:
		return nil, "", nil
	}
	v := s.values(j)
	if v.areBooleans() {
		s.makeNumeric(j, v)
		return nil, "", nil
	}
	if keep {
		return v, "", nil
	}
	if stray := v.stray(); stray != nil && v.areCodes() {
		return nil, "codes that rarely repeat; `keep` would one-hot encode them", nil
	} else if stray != nil {
		return nil, "", s.notANumber(j, stray, fixOrDrop)
	}
	switch {
	case v.first(func(c *value) bool { return !date.MatchString(c.text) }) == nil:
		return nil, "dates or times", nil
	case v.rarelyRepeat():
		return nil, "identifiers or free text; `keep` would one-hot encode them", nil
	}
	return v, "", nil
}

const fixOrDrop = "fix the cell or add the column to `drop`"

const month = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?`

var date = regexp.MustCompile(`(?i)^([a-z]{3,9},? )?(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|\d{4}-\d\d|\d{1,2}:\d\d(:\d\d)?|` +
	`\d{1,2}[-. ]+` + month + `[-, ]+\d{2,4}|` + month + ` \d{1,2},? \d{4})([T ,.].*)?$`)

// stray returns a bad cell of a column that is meant to hold numbers, or nil.
// Few values, of which the words are common, are categories such as 2, 4, more.
func (v *values) stray() *value {
	words := 0
	for _, c := range v.all {
		if c.isText() {
			words++
		}
	}
	cells := v.numbers + v.texts
	rare := v.first(func(c *value) bool {
		return c.isText() && (c.count < 3 || 20*c.count < cells || !strings.ContainsFunc(c.text, isAlphanumeric))
	})
	otherMark := func(c *value) bool { return format.IsNumberWith(c.text, ',') || format.IsNumberWith(c.text, '.') }
	switch numbers := len(v.all) - words; {
	case v.first(func(c *value) bool { return !otherMark(c) }) == nil:
		return v.first((*value).isText)
	case v.numbers >= v.texts && rare != nil:
		return rare
	case numbers > 10 && numbers > words, numbers > 0 && words <= 2 && v.first((*value).isFraction) != nil:
		return v.first((*value).isText)
	}
	return nil
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func (s *sheet) notANumber(column int, stray *value, wayOut string) error {
	switch {
	case format.IsNumberWith(stray.text, ','):
		wayOut += ", or set `decimal: comma` if the file has decimal commas"
	case format.IsNumberWith(stray.text, '.'):
		wayOut += ", or set `decimal: point` if the file has decimal points"
	case s.Names == nil && s.origins[stray.firstRow] == 0:
		wayOut += ", or set `header: true` if this line names the columns"
	case stray.count > 1:
		wayOut += ", or to `keep` if its values are categories"
	}
	return errorf("%s: %.80q is not a number; %s", s.where(stray.firstRow, column), stray.text, wayOut)
}

// encode rewrites each row as its features, in place where they fit.
func (s *sheet) encode(features []feature) {
	encoded := make([]float64, len(s.info.FeatureNames))
	for i, row := range s.rows {
		out := encoded[:0]
		for _, f := range features {
			cell := row[f.column]
			if f.categories == nil || format.IsMissing(cell) {
				for range max(1, len(f.categories)) {
					out = append(out, cell)
				}
				continue
			}
			out = out[:len(out)+len(f.categories)]
			hot := out[len(out)-len(f.categories):]
			clear(hot)
			if place, seen := f.places[cellKey(cell)]; seen {
				hot[place] = 1
			}
		}
		s.rows[i] = append(row[:0], out...)
	}
}
