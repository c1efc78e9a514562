package format

import (
	"bytes"
	"slices"
	"strings"
)

// namesInNumbers recognises a header that is mostly numbers: wavelengths, or
// pandas' 0, 1, 2. They rise or fall in a way that the rows below do not.
func (p *profile) namesInNumbers(r, earlier *record, o Options) bool {
	if earlier != nil && 2*len(slices.DeleteFunc(slices.Clone(earlier.fields), func(f []byte) bool { return len(f) == 0 })) > p.width {
		return false
	}
	for j, field := range r.fields {
		name := tidy(field)
		named := slices.Contains(LabelNames, strings.ToLower(name)) || strings.EqualFold(name, o.Label)
		if named && kindOf(field) == word && p.values[j][string(field)] <= 1 {
			return true
		}
	}
	run, counting := monotoneRun(r)
	_, name := p.votes(r)
	alike, repeated := 0, false
	for _, other := range p.body {
		otherRun, otherCounts := monotoneRun(other)
		if other.line != r.line {
			repeated = repeated || otherCounts
			if otherRun >= run-1 {
				alike++
			}
		}
	}
	if counting {
		return run >= 3 && !repeated || p.fractional()
	}
	return run >= 8 && alike == 0 || run >= 2 && name > 0 && (run >= 3 && alike == 0 || p.standsApart(r)) || run >= 4 && p.standsApart(r)
}

// standsApart reports whether most of a record's numbers lie outside the range of their columns.
func (p *profile) standsApart(r *record) bool {
	inside, outside := 0, 0
	for j, field := range r.fields[:min(len(r.fields), p.width, judgedColumns)] {
		x, ok := anyNumber(field)
		below, above := false, false
		for _, other := range p.body {
			if y, isNumber := anyNumber(other.fields[j]); isNumber && other.line != r.line {
				below = below || y <= x
				above = above || y >= x
			}
		}
		if ok && below && above {
			inside++
		} else if ok {
			outside++
		}
	}
	return len(p.body) >= 10 && outside > 3*inside
}

func anyNumber(field []byte) (float64, bool) {
	if x, ok := plainNumber(field, '.'); ok {
		return x, true
	}
	return plainNumber(field, ',')
}

// monotoneRun returns how many numbers a record has if they strictly rise or
// fall, else 0, and whether they count up from 0 or 1.
func monotoneRun(r *record) (n int, counting bool) {
	var last float64
	rising := true
	falling := true
	counting = true
	for _, field := range r.fields {
		x, ok := anyNumber(field)
		if !ok {
			continue
		}
		rising = rising && (n == 0 || x > last)
		falling = falling && (n == 0 || x < last)
		counting = counting && (x == last+1 || n == 0 && x == 0) && !bytes.ContainsAny(field, ".,")
		last, n = x, n+1
		if !rising && !falling {
			return 0, false
		}
	}
	return n, counting && n >= 2
}

// fractional reports whether the last sampled row has fractions, which a row of
// plain counting numbers would not share.
func (p *profile) fractional() bool {
	return slices.ContainsFunc(p.body[len(p.body)-1].fields, func(f []byte) bool {
		return kindOf(f) == number && bytes.ContainsAny(f, ".,")
	})
}
