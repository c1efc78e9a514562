// Package console writes progress and notes: a line that is redrawn on a
// terminal, and occasional plain lines elsewhere.
package console

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/render"
)

const (
	plainInterval  = 5 * time.Second
	redrawInterval = 50 * time.Millisecond
	barCells       = 24
)

// Console is standard error. It is safe for concurrent use.
type Console struct {
	mu       sync.Mutex
	out      io.Writer
	terminal bool
	showing  bool // a progress line is on the screen
	stage    string
	last     string
	lastAt   time.Time
	noted    map[string]bool
}

// New returns a console that writes to out.
func New(out io.Writer) *Console {
	return &Console{out: out, terminal: IsTerminal(out) && os.Getenv("TERM") != "dumb", noted: map[string]bool{}}
}

// IsTerminal reports whether a person is looking at w.
func IsTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Width is the number of characters in a line of the terminal w, or 0 if it is none.
func Width(w io.Writer) int {
	if !IsTerminal(w) {
		return 0
	}
	width, _, err := term.GetSize(int(w.(*os.File).Fd()))
	if err != nil || width < 2 {
		return 80
	}
	return width
}

// Printf writes a line above the progress.
func (c *Console) Printf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(c.out, render.Printable(line))
	}
}

// Ask puts a question to the person at the terminal. It reports whether there is one, and whether they said yes.
func (c *Console) Ask(ctx context.Context, question string) (asked, yes bool) {
	if !IsTerminal(c.out) || !IsTerminal(os.Stdin) {
		return false, false
	}
	c.Clear()
	fmt.Fprint(c.out, render.Printable(question), " [y/N] ")
	answer := make(chan string, 1)
	go func() { // a read cannot be interrupted
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case word := <-answer:
		return true, word == "y" || word == "yes"
	case <-ctx.Done():
		return true, false
	}
}

// Note writes each note unless one that says the same has been written before.
func (c *Console) Note(notes ...string) {
	for _, note := range notes {
		c.mu.Lock()
		kind := protocol.NoteKind(note)
		seen := c.noted[kind]
		c.noted[kind] = true
		c.mu.Unlock()
		if !seen {
			c.Printf("%s", protocol.UnfoldLog(note))
		}
	}
}

// Progress shows how far a stage is, as a share from 0 to 1 and in words.
func (c *Console) Progress(stage string, share float64, detail string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	line := render.Printable(stage + ": " + detail)
	interval := plainInterval
	if c.terminal {
		interval = redrawInterval
	}
	if stage == c.stage && (time.Since(c.lastAt) < interval || line == c.last && !c.terminal) {
		return
	}
	c.stage, c.last, c.lastAt = stage, line, time.Now()
	if !c.terminal {
		fmt.Fprintln(c.out, line)
		return
	}
	width := Width(c.out)
	// A line that wrapped could not be erased.
	text := []rune(line)
	text = text[:min(len(text), width-1)]
	cells := min(max(width-len(text)-2, 0), barCells)
	filled := int(min(max(share, 0), 1) * float64(cells))
	bar := strings.Repeat("█", filled) + strings.Repeat("░", cells-filled) + strings.Repeat(" ", min(cells, 1))
	fmt.Fprint(c.out, "\r", bar, string(text), "\x1b[K")
	c.showing = true
}

// Clear removes the progress line.
func (c *Console) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

func (c *Console) erase() {
	if c.showing {
		fmt.Fprint(c.out, "\r\x1b[K")
		c.showing = false
	}
}
