// Package metrics reads what a program reports, in whichever form it does, and makes a result of it.
package metrics

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	mostBytes = 64 << 20
	// epochKey numbers a line, and is no metric.
	epochKey = "epoch"
)

// Line is one report of the program's.
type Line struct {
	numbers map[string]float64
	texts   map[string]string
	// broken is the text of a line that could not be read.
	broken string
}

func newLine() Line { return Line{numbers: map[string]float64{}, texts: map[string]string{}} }

var blanks = []string{"", "-", "null", "none", "n/a", "na"}

// set takes a value as it was written. Booleans count as 0 and 1.
func (l Line) set(name, written string) {
	word := strings.ToLower(strings.TrimSpace(written))
	x, err := strconv.ParseFloat(strings.Replace(word, "-nan", "nan", 1), 64)
	switch {
	case slices.Contains(blanks, word):
	case word == "true":
		l.numbers[name] = 1
	case word == "false":
		l.numbers[name] = 0
	case err != nil && !errors.Is(err, strconv.ErrRange):
		l.texts[name] = written
	case name == epochKey && !(math.Abs(x) <= 1<<53): // which NaN is not
	default:
		l.numbers[name] = x
	}
}

// setAll takes a JSON object. The keys of one within it get its name and a dot before theirs.
func (l Line) setAll(prefix string, fields map[string]json.RawMessage) {
	for name, raw := range fields {
		var inner map[string]json.RawMessage
		var text string
		switch {
		case raw[0] == '{' && json.Unmarshal(raw, &inner) == nil:
			l.setAll(prefix+name+".", inner)
		case raw[0] == '"' && json.Unmarshal(raw, &text) == nil:
			l.set(prefix+name, text)
		default:
			l.set(prefix+name, string(raw))
		}
	}
}

// Python writes NaN and Infinity bare, and C writes nan and inf. Strings are matched to be passed over.
var bareWord = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|(?i:-?(?:nan|infinity|inf))`)

func parseLine(text []byte) Line {
	quoted := text
	if !json.Valid(text) {
		quoted = bareWord.ReplaceAllFunc(text, func(match []byte) []byte {
			if match[0] == '"' {
				return match
			}
			return fmt.Appendf(nil, "%q", match)
		})
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(quoted, &fields); err != nil || fields == nil {
		return Line{broken: string(text)}
	}
	l := newLine()
	l.setAll("", fields)
	return l
}

// Parse reads lines of JSON.
func Parse(content []byte) (lines []Line) {
	for text := range bytes.Lines(content) {
		text = bytes.TrimSpace(bytes.TrimPrefix(text, byteOrderMark))
		if len(text) > 0 {
			lines = append(lines, parseLine(text))
		}
	}
	return lines
}

var byteOrderMark = []byte("\ufeff")

// Format is the inverse of Parse.
func Format(lines ...Line) []byte {
	var out bytes.Buffer
	for _, l := range lines {
		if l.broken != "" {
			out.WriteString(l.broken + "\n")
			continue
		}
		var fields []string
		for _, name := range slices.Sorted(maps.Keys(l.numbers)) {
			number := strings.TrimPrefix(strconv.FormatFloat(l.numbers[name], 'g', -1, 64), "+")
			fields = append(fields, quote(name)+": "+number)
		}
		for name, text := range l.texts {
			fields = append(fields, quote(name)+": "+quote(text))
		}
		out.WriteString("{" + strings.Join(fields, ", ") + "}\n")
	}
	return out.Bytes()
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

// ReadFile returns a file of metrics. It is read whole each time, since programs also write such files anew.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, mostBytes+1))
	if len(content) > mostBytes {
		return nil, errors.New("it has more than 64 MiB; report less often")
	}
	return content, err
}

// WholeLines leaves out a last line that is still being written.
func WholeLines(content []byte) []byte { return content[:bytes.LastIndexByte(content, '\n')+1] }
