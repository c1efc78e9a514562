package format

import (
	"bytes"
	"fmt"
)

// Delimiters names the values of Options.Delimiter.
var Delimiters = map[string]byte{"comma": ',', "semicolon": ';', "tab": '\t', "pipe": '|', "space": spaces}

// DecimalMarks names the values of Options.Decimal.
var DecimalMarks = map[string]byte{"point": '.', "comma": ','}

// The first cells of a row are enough to judge a dialect.
const judgedColumns = 200

// sample splits the first lines with a delimiter, as far as that works.
func sample(l *lines, delimiter byte) (records []*record) {
	s := splitter{lines: l.rehearse(), delimiter: delimiter}
	for r, err := s.next(); err == nil; r, err = s.next() {
		records = append(records, r.clone())
	}
	return records
}

// detectDelimiter returns the name of the delimiter that gives the most even
// rows and the cleanest cells. Ties go to the earlier.
func detectDelimiter(l *lines) string {
	// Very long lines are cut to equal numbers of delimiters, which stay even.
	short := &lines{frame: l.frame}
	for _, line := range l.ahead {
		short.ahead = append(short.ahead, line[:min(len(line), 1<<16)])
	}
	best, bestScore := "comma", 0.0
	for _, name := range []string{"tab", "semicolon", "comma", "pipe", "space"} {
		if score := judgeSplit(sample(short, Delimiters[name])); score > bestScore+1e-9 {
			best, bestScore = name, score
		}
	}
	return best
}

func judgeSplit(records []*record) float64 {
	records = withoutComments(records)
	for _, r := range records {
		r.fields = r.fields[:min(len(r.fields), judgedColumns)]
	}
	width, even := commonWidth(records)
	if width < 2 {
		return 0
	}
	var cells, clean float64
	for _, r := range records {
		for _, field := range r.fields {
			cells++
			if kindOf(field) != word {
				clean++
			} else if !bytes.ContainsAny(field, ",;|\t") {
				clean += 0.75
			}
		}
	}
	return float64(even)/float64(len(records)) + 2*clean/cells
}

// withoutComments keeps lines that look like comments only if all do, as when
// the first column holds colours.
func withoutComments(records []*record) []*record {
	var kept []*record
	for _, r := range records {
		if !r.comment {
			kept = append(kept, r)
		}
	}
	if len(kept) <= 1 {
		return records
	}
	return kept
}

// commonWidth returns the most frequent number of fields, and how many records have it.
func commonWidth(records []*record) (width, count int) {
	counts := map[int]int{}
	for _, r := range records {
		n := len(r.fields)
		counts[n]++
		if counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

type kind int

const (
	empty kind = iota
	number
	word
)

// kindOf judges a field before the decimal mark is known.
func kindOf(field []byte) kind {
	if _, ok := plainNumber(field, '.'); ok {
		return number
	}
	text := tidy(field)
	cell, isText := literal(text, '.')
	switch {
	case !isText && IsMissing(cell):
		return empty
	case !isText || IsNumberWith(text, ','):
		return number
	}
	return word
}

// detectDecimal returns the mark that more cells need. It refuses to guess
// where 1,234 could be a fraction or a thousand.
func detectDecimal(f *Frame, body []*record) (byte, error) {
	var points, commas int
	var doubtful string
	for _, r := range body {
		for j, field := range r.fields[:min(len(r.fields), 10*judgedColumns)] {
			if !bytes.ContainsAny(field, ".,") {
				continue
			}
			_, point := plainNumber(field, '.')
			if point && points > commas+100 {
				continue
			}
			text := tidy(field)
			switch point, comma := IsNumberWith(text, '.'), IsNumberWith(text, ','); {
			case point && !comma:
				points++
			case comma && !point:
				commas++
			case point && doubtful == "" && bytes.IndexByte(field, ',') >= 0:
				doubtful = fmt.Sprintf("%s, column %d: %q", f.line(r.line), j+1, text)
			}
		}
	}
	switch {
	case commas > points:
		return ',', nil
	case points == 0 && doubtful != "":
		return 0, Errorf("%s has either a decimal comma or a separator of thousands; settle it with `decimal: comma` or `decimal: point`", doubtful)
	}
	return '.', nil
}
