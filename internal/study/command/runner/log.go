package runner

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/pcsweep/pcsweep/internal/protocol"
)

// A log keeps its start, which tells how the program was set up, and its end.
const (
	logHead = 64 << 10
	logTail = 192 << 10
)

// boundedLog takes a program's output.
type boundedLog struct {
	mu         sync.Mutex
	head, tail []byte
	written    int64
}

func (l *boundedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	room := min(len(p), logHead-len(l.head))
	l.head = append(l.head, p[:room]...)
	l.tail = append(l.tail, p[room:]...)
	l.written += int64(len(p))
	if len(l.tail) > 2*logTail {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-logTail:]...)
	}
	return len(p), nil
}

// notef adds a line of pcsweep's own.
func (l *boundedLog) notef(format string, args ...any) {
	fmt.Fprintf(l, "\n[pcsweep: %s]\n", fmt.Sprintf(format, args...))
}

func (l *boundedLog) content() (text []byte, written int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tail := l.tail[max(0, len(l.tail)-logTail):]
	var gap []byte
	if left := l.written - int64(len(l.head)+len(tail)); left > 0 {
		gap = fmt.Appendf(nil, "\n[pcsweep: %d bytes are left out]\n", left)
	}
	return slices.Concat(l.head, gap, tail), l.written
}

// ending returns the last lines as one line of printable text, for a table's cell.
func (l *boundedLog) ending() string {
	const mostLines, mostBytes = 5, 280 // so that a note has room for the last
	text, _ := l.content()
	text = bytes.TrimSpace(text)
	if len(text) > mostBytes {
		text = text[len(text)-mostBytes:]
		cut := bytes.IndexAny(text, "\r\n") // the first line lacks its start
		if cut < 0 {                        // it is the only one, and so loses only its first word
			cut = bytes.IndexByte(text, ' ')
		}
		text = text[cut+1:]
	}
	var lines []string
	for _, line := range strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		words := strings.FieldsFunc(strings.ToValidUTF8(line, ""), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
		if strings.Trim(strings.Join(words, ""), "^~") != "" { // Python's underlines mean nothing without their indent
			lines = append(lines, strings.ReplaceAll(strings.Join(words, " "), protocol.LineBreak, "|"))
		}
	}
	return strings.Join(lines[max(0, len(lines)-mostLines):], protocol.LineBreak)
}
