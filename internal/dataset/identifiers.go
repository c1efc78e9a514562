package dataset

import (
	"math"
	"regexp"
	"strings"
	"unicode"
)

var (
	indexName      = regexp.MustCompile(`^(Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1)$`)
	identifierName = regexp.MustCompile(`(?i:[ _.-]id$|^id[ _.-]|^(subject|patient|participant|sample|record)([ _.-]?(code|number|no))*$)|[a-z]I[dD]$`)
	keyName        = regexp.MustCompile(`(?i:(^|[ _.-])(key|code|serial|no\.?|nr\.?|[pu]id|[gu]uid)$|^(customer|user|order|patient|subject|sample)id$)|[a-z](Key|Code|No|Nr)$`)
	dateName       = regexp.MustCompile(`(?i)(^|[ _.-])(date|timestamp)($|[ _.-])`)
	// A measurement with its unit, such as 12 kg or <5mm, is a faulty number and no code.
	withUnit = regexp.MustCompile(`^[^\pL\d]*\d[\d., ]*\pL[\pL/.]*$`)
)

const wouldKeep = "; `keep` would make it a feature"

// A column needs this many rows before its numbers alone can show that it counts them.
const fewestCounted = 10

// identifier says why a column merely names or counts its rows, or returns "".
func (s *sheet) identifier(j int) string {
	name := s.names[j]
	named := s.Names != nil && s.Names[j] != ""
	switch {
	case j == 0 && s.Names != nil && !named, named && indexName.MatchString(name):
		return "a row index" + wouldKeep
	case strings.EqualFold(name, "id"):
		return s.whyIdentifier(j)
	case named && dateName.MatchString(name) && s.values(j).first(func(c *value) bool { return c.cell < 1e4 }) == nil:
		return "dates or times"
	case named && identifierName.MatchString(name) && s.namesEachRow(j):
		return s.whyIdentifier(j)
	case s.Width-len(s.taken) == 1: // the only feature, such as x from 1 to 20, is meant as one
		return ""
	case s.counts(j):
		return "it counts the rows" + wouldKeep
	case named && keyName.MatchString(name) && len(s.rows) >= fewestCounted && s.namesEachRow(j), s.isKey(j):
		return "a key, since no value repeats" + wouldKeep
	}
	return ""
}

func (s *sheet) whyIdentifier(j int) string {
	if v := s.values(j); len(v.all) < v.numbers+v.texts && s.info.Groups == 0 {
		return "an identifier; it repeats, so `group: " + s.names[j] + "` would keep each one's rows on one side of a split"
	}
	return "an identifier" + wouldKeep
}

// namesEachRow reports whether every row has its own text or whole number.
func (s *sheet) namesEachRow(j int) bool {
	v := s.values(j)
	return len(v.all) == len(s.rows) && v.first((*value).isFraction) == nil
}

// counts reports whether a column goes up or down by one in each row of the first file.
// A test file may count afresh.
func (s *sheet) counts(j int) bool {
	if len(s.Rows) < fewestCounted {
		return false
	}
	start := s.Rows[0][j]
	step := s.Rows[1][j] - start
	for i, row := range s.Rows {
		if row[j] != start+step*float64(i) {
			return false
		}
	}
	return math.Abs(step) == 1 && start == math.Trunc(start)
}

// isKey recognises a counter whose rows were shuffled or thinned: whole numbers that never repeat,
// though they lie so close together that measurements all but certainly would.
func (s *sheet) isKey(j int) bool {
	seen := map[float64]bool{}
	low := math.Inf(1)
	high := math.Inf(-1)
	for _, row := range s.Rows {
		cell := row[j]
		if cell != math.Trunc(cell) || seen[cell] {
			return false
		}
		seen[cell] = true
		low = min(low, cell)
		high = max(high, cell)
	}
	// Even draws from a range give the fewest equal pairs. Where ten are expected, the chance of none is below e⁻¹⁰.
	rows := float64(len(s.Rows))
	expectedPairs := rows * (rows - 1) / 2 / (high - low + 1)
	return expectedPairs >= 10
}

// areCodes reports whether a column of numbers and text holds codes, such as the tickets 43086 and QX 7818.
// Numbers with a few stray cells do not: codes are many, whole, and mix letters with digits.
func (v *values) areCodes() bool {
	const fewestCodes = 3
	words, codes := 0, 0
	units := map[string]bool{}
	measurements := 0
	for _, c := range v.all {
		if !c.isText() {
			continue
		}
		words++
		if withUnit.MatchString(c.text) {
			units[strings.TrimLeftFunc(c.text, func(r rune) bool { return !unicode.IsLetter(r) })] = true
			measurements++
		} else if strings.ContainsFunc(c.text, unicode.IsLetter) && strings.ContainsFunc(c.text, unicode.IsDigit) {
			codes++
		}
	}
	if len(units) > fewestCodes { // which are then suffixes, as in 85123A
		codes += measurements
	}
	return v.rarelyRepeat() && codes >= fewestCodes && 2*codes > words && v.first((*value).isFraction) == nil
}

// rarelyRepeat reports whether the values are too many to be categories.
func (v *values) rarelyRepeat() bool {
	return len(v.all) > mostCategories || len(v.all) > 2 && 2*len(v.all) > v.texts+v.numbers
}
