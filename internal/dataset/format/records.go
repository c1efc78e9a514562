package format

import (
	"bytes"
	"io"
)

// record is a row of fields, valid until the next is read.
type record struct {
	line    int
	fields  [][]byte
	comment bool // it starts like one; the profile decides whether it is one
	spaced  bool // its delimiter is spaces
}

// filled is the number of fields up to the last that is not empty.
func (r *record) filled() int {
	n := len(r.fields)
	for n > 0 && len(r.fields[n-1]) == 0 {
		n--
	}
	return n
}

func (r *record) clone() *record {
	all := bytes.Join(r.fields, nil)
	fields := make([][]byte, len(r.fields))
	for i, field := range r.fields {
		fields[i] = all[:len(field):len(field)]
		all = all[len(field):]
	}
	return &record{r.line, fields, r.comment, r.spaced}
}

// spaces, as a delimiter, stands for any run of spaces and tabs.
const spaces = ' '

// splitter cuts lines into records. encoding/csv has no runs of spaces, no
// single quotes, no bare carriage returns and no spaces after a closing quote.
type splitter struct {
	lines     *lines
	delimiter byte
	arff      bool // single quotes and backslash escapes too
	record    record
	unquoted  []byte
	hollow    int // the records skipped that had cells, all empty
}

// next returns the next record that is not blank, or io.EOF.
func (s *splitter) next() (*record, error) {
	for {
		line, ok := s.lines.next()
		if !ok {
			if err := s.lines.err(); err != nil {
				return nil, err
			}
			return nil, io.EOF
		}
		if err := s.split(line); err != nil {
			return nil, err
		}
		if s.record.filled() > 0 {
			return &s.record, nil
		} else if len(bytes.Trim(line, " ")) > 0 {
			s.hollow++
		}
	}
}

func (s *splitter) split(line []byte) error {
	r := &s.record
	r.line = s.lines.number
	r.fields = r.fields[:0]
	r.comment = isComment(line)
	s.unquoted = s.unquoted[:0]
	r.spaced = s.delimiter == spaces
	quoted := !r.comment && (bytes.IndexByte(line, '"') >= 0 || s.arff && bytes.IndexByte(line, '\'') >= 0)
	for more := true; more; {
		if len(r.fields) > MaxColumns {
			return Errorf("%s has more than the limit of %d columns", s.lines.frame.line(r.line), MaxColumns)
		}
		for len(line) > 0 && s.isPadding(line[0]) {
			line = line[1:]
		}
		if len(line) == 0 && s.delimiter == spaces {
			break
		}
		start := len(s.unquoted)
		if quoted && len(line) > 0 && (line[0] == '"' || s.arff && line[0] == '\'') {
			var err error
			if line, err = s.unquote(line); err != nil {
				return err
			}
		}
		end := s.fieldEnd(line)
		field := line[:end]
		if quoted { // a later field may go on to the next line, which reuses this one's memory
			s.unquoted = append(s.unquoted, field...)
			field = s.unquoted[start:]
		}
		for len(field) > 0 && (field[len(field)-1] == ' ' || field[len(field)-1] == '\t') {
			field = field[:len(field)-1]
		}
		r.fields = append(r.fields, field)
		more = end < len(line)
		if more {
			line = line[end+1:]
		}
	}
	return nil
}

func (s *splitter) isPadding(c byte) bool { return c == ' ' || c == '\t' && s.delimiter != '\t' }

func (s *splitter) fieldEnd(line []byte) int {
	other := s.delimiter
	if other == spaces {
		other = '\t'
	}
	for i, c := range line {
		if c == s.delimiter || c == other {
			return i
		}
	}
	return len(line)
}

// unquote appends a quoted text to s.unquoted, and returns what follows it.
func (s *splitter) unquote(line []byte) ([]byte, error) {
	quote := line[0]
	start := len(s.unquoted)
	for i := 1; ; i++ {
		for i >= len(line) {
			var ok bool
			if line, ok = s.lines.next(); !ok || s.arff || len(s.unquoted)-start > maxCellBytes {
				if err := s.lines.err(); err != nil {
					return nil, err
				}
				return nil, s.quoteError("a quote is never closed; close or remove it, unless the file is cut short")
			}
			s.unquoted = append(s.unquoted, '\n')
			i = 0
		}
		c := line[i]
		escapes := i+1 < len(line) && (line[i] == quote && line[i+1] == quote || line[i] == '\\' && s.arff)
		if escapes {
			i++
			c = line[i]
		} else if c == quote {
			// Two stray quotes would otherwise swallow the rows between them.
			if rest := line[i+1:]; s.lines.number > s.record.line && len(bytes.TrimSpace(rest[:s.fieldEnd(rest)])) > 0 {
				return nil, s.quoteError("a quote is not closed where its cell ends")
			}
			return line[i+1:], nil
		}
		s.unquoted = append(s.unquoted, c)
	}
}

func (s *splitter) quoteError(cause string) error {
	return Errorf("%s, column %d: %s", s.lines.frame.line(s.record.line), len(s.record.fields)+1, cause)
}
