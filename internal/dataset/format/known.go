package format

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Known is what a training file has shown of a file that is to be scored. Such a
// file may have too few rows to tell a header from data by their looks.
type Known struct {
	// Names are those of the columns that are needed, through Fold.
	Names map[string]bool
	// Words are the categories and classes, which are data.
	Words map[string]bool
}

// Fold makes names equal that differ only in case.
func Fold(name string) string { return cases.Fold().String(name) }

// tally counts a record's known names, its cells of data, and its other words.
func (k *Known) tally(r *record) (names, data, strange int) {
	seen := map[string]bool{}
	worded := false
	for _, field := range r.fields {
		text := tidy(field)
		kind := kindOf(field)
		isData := kind == number || k.Words[text] || isTruth(text)
		if name := Fold(text); k.Names[name] {
			seen[name] = true
			worded = worded || !isData
		}
		if isData {
			data++
		} else if kind == word {
			strange++
		}
	}
	// Names that could be data, such as wavelengths, count only if nearly all are there.
	if worded || len(seen) > 1 && 10*len(seen) >= 9*len(k.Names) {
		names = len(seen)
	}
	return names, data, strange
}

// findKnownHeader is findHeader for a file that is to be scored. In doubt, a row is data.
func (p *profile) findKnownHeader(records []*record, o Options) (header *record, after int) {
	guess, after := p.findHeader(records, o)
	if o.Header > 0 {
		return guess, after
	}
	start := max(0, slices.IndexFunc(records, func(r *record) bool {
		_, _, strange := o.Known.tally(r)
		return !p.isComment(r) && (2*r.filled() > p.width || len(r.fields) == p.width && strange == 0)
	}))
	if o.Header == sweep.NoHeader {
		return nil, records[start].line - 1
	}
	most := 0
	for _, r := range records[:min(len(records), start+headerRows)] {
		if names, _, _ := o.Known.tally(uncomment(r)); names > most && 2*len(r.fields) > p.width {
			header = uncomment(r)
			most = names
		}
	}
	if header == nil && guess != nil && (o.Header == sweep.HasHeader || p.isForeignHeader(guess, o.Known)) {
		header = guess
	} else if header == nil {
		return nil, records[start].line - 1
	}
	after = header.line
	for _, r := range records {
		if r.line > after && !r.comment {
			if _, data, _ := o.Known.tally(r); data > 0 || p.wordsOverNumbers(r, o.Known) < 2 {
				break
			}
			after = r.line // a row of units
		}
	}
	return header, after
}

// headerRows is how far below the first full row a header may be.
const headerRows = 10

// isForeignHeader accepts a header with other names than the training file's.
func (p *profile) isForeignHeader(r *record, k *Known) bool {
	run, counting := monotoneRun(r)
	pandas := counting && run >= 3 && len(p.body) > 1 && slices.ContainsFunc(r.fields[:2], func(f []byte) bool { return string(f) == "0" })
	_, data, strange := k.tally(r)
	return pandas || p.wordsOverNumbers(r, k) > 0 || data == 0 && strange > 1 && len(p.body) > 1
}

func (p *profile) wordsOverNumbers(r *record, k *Known) (n int) {
	for j, field := range r.fields[:min(len(r.fields), p.width)] {
		if text := tidy(field); p.numeric[j] && kindOf(field) == word && !k.Words[text] && !isTruth(text) {
			n++
		}
	}
	return n
}

func isTruth(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
