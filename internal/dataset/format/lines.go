package format

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// lines reads a text a line at a time, with any line ending.
type lines struct {
	scanner *bufio.Scanner
	frame   *Frame
	number  int // of the line last returned

	// Lines that peek has read and next has not yet returned.
	ahead [][]byte
	// searched is how far the split function has looked for the current line's end.
	searched int
	// unterminated is set if the last line has no ending.
	unterminated bool
}

func newLines(r io.Reader, f *Frame) *lines {
	l := &lines{scanner: bufio.NewScanner(r), frame: f}
	l.scanner.Buffer(make([]byte, 1<<16), maxLineBytes)
	l.scanner.Split(l.split)
	return l
}

func (l *lines) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := lineEnd(data, l.searched)
	// A carriage return at the edge of the buffer may yet be followed by a line feed.
	if end == len(data) || end == len(data)-1 && data[end] == '\r' {
		l.searched = end
		if !atEOF || len(data) == 0 {
			return 0, nil, nil
		}
		if l.scanner.Err() != nil {
			return 0, nil, nil // the reader failed, so this is no whole line
		}
	}
	l.searched = 0
	l.unterminated = end == len(data)
	advance = min(end+1, len(data))
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		advance++
	}
	return advance, data[:end], nil
}

// lineEnd searches in windows, since a file may hold only one of the two bytes.
func lineEnd(data []byte, from int) int {
	const window = 1024
	for ; from < len(data); from += window {
		part := data[from:min(from+window, len(data))]
		feed := bytes.IndexByte(part, '\n')
		if feed >= 0 {
			part = part[:feed]
		}
		if carriage := bytes.IndexByte(part, '\r'); carriage >= 0 {
			return from + carriage
		} else if feed >= 0 {
			return from + feed
		}
	}
	return len(data)
}

// next returns a line, valid until the next call, or false at the end.
func (l *lines) next() ([]byte, bool) {
	if len(l.ahead) > 0 {
		line := l.ahead[0]
		l.ahead[0] = nil
		l.ahead = l.ahead[1:]
		l.number++
		return line, true
	}
	if l.scanner == nil || !l.scanner.Scan() {
		return nil, false
	}
	l.number++
	return l.scanner.Bytes(), true
}

// peek returns the first lines without using them up: enough to judge the
// file's layout, and few where lines are very long.
func (l *lines) peek() [][]byte {
	const enough, fewest, enoughBytes, most = 500, 8, 1 << 20, 100_000
	content, size := 0, 0
	for content < enough && (content < fewest || size < enoughBytes) && len(l.ahead) < most && size < maxLineBytes && l.scanner.Scan() {
		line := bytes.Clone(l.scanner.Bytes())
		l.ahead = append(l.ahead, line)
		size += len(line)
		if len(bytes.TrimSpace(line)) > 0 && !isComment(line) {
			content++
		}
	}
	return l.ahead
}

// rehearse returns a reader of just the lines that peek returned.
func (l *lines) rehearse() *lines {
	return &lines{frame: l.frame, ahead: append([][]byte(nil), l.ahead...)}
}

// err is why next returned false, or nil at the end of a whole file.
func (l *lines) err() error {
	if l.scanner == nil {
		return nil
	}
	where := l.frame.line(l.number + len(l.ahead) + 1)
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return Errorf("%s is longer than the limit of %d MiB", where, maxLineBytes>>20)
	}
	return readError(where, l.scanner.Err())
}

func isComment(line []byte) bool {
	line = bytes.TrimLeft(line, " \t")
	return len(line) > 0 && (line[0] == '#' || line[0] == '%' || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```")))
}
