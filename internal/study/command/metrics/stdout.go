package metrics

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
)

// Matcher takes a program's output, and writes a line of JSON for each line in which it finds metrics.
type Matcher struct {
	expressions []*regexp.Regexp
	out         io.Writer

	mu      sync.Mutex
	partial []byte
	err     error
}

// NewMatcher takes expressions that the sweep file's parser has accepted.
func NewMatcher(expressions []string, out io.Writer) *Matcher {
	m := &Matcher{out: out}
	for _, text := range expressions {
		m.expressions = append(m.expressions, regexp.MustCompile(text))
	}
	return m
}

// Write never fails, so that the program's output keeps flowing. A progress bar's carriage return ends a line too.
func (m *Matcher) Write(p []byte) (int, error) {
	const longestLine = 1 << 20
	m.mu.Lock()
	defer m.mu.Unlock()
	for rest := p; len(m.expressions) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			m.partial = append(m.partial, rest[:min(len(rest), longestLine-len(m.partial))]...)
			break
		}
		m.match(append(m.partial, rest[:end]...))
		m.partial = m.partial[:0]
		rest = rest[end+1:]
	}
	return len(p), nil
}

// Close takes a last line that has no end, and returns the error of any write.
func (m *Matcher) Close() error {
	_, _ = m.Write([]byte("\n"))
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.err
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)

func (m *Matcher) match(text []byte) {
	text = colour.ReplaceAll(text, nil)
	l := newLine()
	for _, expression := range m.expressions {
		for _, groups := range expression.FindAllSubmatch(text, -1) {
			for i, name := range expression.SubexpNames() {
				if name != "" {
					l.set(name, bareNumber(string(groups[i])))
				}
			}
		}
	}
	clear(l.texts) // an expression may well match a heading too
	if len(l.numbers) == 0 {
		return
	}
	if _, err := m.out.Write(Format(l)); err != nil {
		m.err = err
	}
}

var wrapper = regexp.MustCompile(`^[\w.]+\(`)

// bareNumber drops what `\S+` takes along, as in "0.5," or "93%" or "tensor(0.5)".
func bareNumber(word string) string {
	return strings.TrimRight(wrapper.ReplaceAllString(word, ""), `,;:.%|)]}'"`)
}
