package format

import (
	"bytes"
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

// LabelNames are the column names that suggest a label, the likeliest first.
var LabelNames = []string{"class", "label", "target", "y"}

// profile is what the later rows of a sample say about each column.
type profile struct {
	width   int
	numeric []bool
	// values counts the cells of each column that is not numeric and repeats itself.
	values map[int]map[string]int
	body   []*record
	// hashed is set if every row starts like a comment.
	hashed bool
}

func newProfile(records []*record) *profile {
	records = withoutComments(records)
	p := &profile{values: map[int]map[string]int{}, hashed: records[len(records)-1].comment}
	p.width, _ = commonWidth(records[len(records)/2:])
	for _, r := range records {
		if len(r.fields) == p.width {
			p.body = append(p.body, r)
		}
	}
	later := p.body[len(p.body)/2:]
	later = later[:min(len(later), max(4, 200_000/max(p.width, 1)))]
	p.numeric = make([]bool, p.width)
	for j := range p.width {
		var kinds [3]int
		for _, r := range later {
			kinds[kindOf(r.fields[j])]++
		}
		p.numeric[j] = kinds[number] > 0 && kinds[number] >= kinds[word]
		if p.numeric[j] || kinds[word] == 0 {
			continue
		}
		values := map[string]int{}
		for _, r := range p.body {
			values[string(r.fields[j])]++
		}
		if len(values) < len(p.body) {
			p.values[j] = values
		}
	}
	return p
}

// votes counts a record's cells that look like their column's data, and those that do not.
func (p *profile) votes(r *record) (data, name int) {
	shift := 0
	if len(r.fields) == p.width-1 && !p.numeric[0] { // under R's row names
		shift = 1
	}
	for i, field := range r.fields[:min(len(r.fields), p.width-shift)] {
		switch k, values := kindOf(field), p.values[i+shift]; {
		case k == empty:
		case p.numeric[i+shift] && k == number, values[string(field)] > 1:
			data++
		case p.numeric[i+shift], values != nil:
			name++
		}
	}
	return data, name
}

// findHeader returns the record that names the columns, or nil, and the line
// after which the data starts.
func (p *profile) findHeader(records []*record, o Options) (header *record, after int) {
	if o.Header > 0 {
		if at := slices.IndexFunc(records, func(r *record) bool { return r.line == o.Header }); at >= 0 {
			return uncomment(records[at]), o.Header
		}
		return nil, o.Header
	}
	first := slices.IndexFunc(records, func(r *record) bool {
		data, name := p.votes(r)
		// A short row of numbers is a faulty row, and no title to skip.
		return !p.isComment(r) && data > 0 && data >= name && (len(r.fields) >= p.width-1 || name == 0 && data > 1)
	})
	if o.Header == sweep.NoHeader || first < 0 {
		// Only comments and narrow titles can be told from data.
		first = max(0, slices.IndexFunc(records, func(r *record) bool { return !p.isComment(r) && 2*r.filled() > p.width }))
		if o.Header != sweep.NoHeader {
			return records[first], records[first].line
		}
		return nil, records[first].line - 1
	}
	header = p.fullest(records[:first])
	if header == nil && o.Header == sweep.HasHeader || p.namesInNumbers(records[first], header, o) {
		return records[first], records[first].line
	}
	if header == nil {
		return nil, records[first].line - 1
	}
	// Under the header, only a row with nothing of data in it, such as units, is skipped.
	after = header.line
	for _, r := range records[:first] {
		data, name := p.votes(r)
		if r.line > after && !r.comment {
			if data > 0 || name < 2 || o.Transpose && !hasOneUnit(r) { // where words may be the samples' classes
				break
			}
			after = r.line
		}
	}
	return header, after
}

// hasOneUnit reports whether a record has the same word under every sample of a transposed file.
func hasOneUnit(r *record) bool {
	return !slices.ContainsFunc(r.fields[1:], func(field []byte) bool { return !bytes.Equal(field, r.fields[1]) })
}

// fullest picks the header from the rows above the data: of those as wide as the
// data, the last with the most distinct names. A comment serves if nothing else
// does, since NumPy writes its header as one.
func (p *profile) fullest(above []*record) (header *record) {
	most := 0
	for i, r := range above {
		if r.comment && (header != nil || i < len(above)-1) {
			continue
		}
		candidate := uncomment(r)
		names := map[string]bool{}
		for _, field := range candidate.fields {
			if len(field) > 0 {
				names[string(field)] = true
			}
		}
		data, name := p.votes(candidate)
		wide := 2*candidate.filled() > p.width && (len(names) > 1 || p.width == 1)
		if r.comment {
			wide = wide && len(candidate.fields) == p.width && data == 0
		}
		if wide && name > 0 && len(names) >= most {
			header = candidate
			most = len(names)
		}
	}
	return header
}

func uncomment(r *record) *record {
	if !r.comment {
		return r
	}
	r = r.clone()
	if bare := bytes.TrimLeft(r.fields[0], "#%/ "); len(bare) > 0 {
		r.fields[0] = bare
	} else if len(r.fields) > 1 && r.fields[0][0] == '#' && r.spaced {
		r.fields = r.fields[1:]
	}
	return r
}

// isComment keeps rows that merely start like a comment, with #N/A or #ff0000.
func (p *profile) isComment(r *record) bool {
	if !r.comment || len(r.fields) != p.width {
		return r.comment
	}
	first := r.fields[0]
	if kindOf(first) == empty || bytes.HasSuffix(first, []byte("!")) { // #DIV/0! is a bad cell, to be named
		return false
	}
	return !p.hashed || p.numeric[0]
}
