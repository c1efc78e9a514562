package protocol

import (
	"regexp"
	"strings"
)

// Failures sums up some trials' failures. Unlike Counts, it covers the rungs of a search.
type Failures struct {
	Count int `json:"count,omitempty"`
	// Trial is one that has failed, and Cause says why. Varied is set unless all failed alike.
	Trial  string `json:"trial,omitempty"`
	Cause  string `json:"cause,omitempty"`
	Varied bool   `json:"varied,omitempty"`
	// Others is set if any trial has ended without failing.
	Others bool `json:"others,omitempty"`
}

// Add adds other to f.
func (f *Failures) Add(other Failures) {
	if f.Count == 0 {
		f.Trial = other.Trial
		f.Cause = other.Cause
	} else if other.Count > 0 && !f.Varied {
		f.Varied = failureKind(f.Cause) != failureKind(other.Cause)
	}
	f.Count += other.Count
	f.Varied = f.Varied || other.Varied
	f.Others = f.Others || other.Others
}

// AllAlike reports whether every trial so far has failed, and of one cause.
func (f *Failures) AllAlike() bool { return f.Count > 0 && !f.Varied && !f.Others }

// Scouts is the number of a data set's first packs that are spread across its grid. If they all fail alike, so would the rest.
const Scouts = 12

// These set a program's last lines off from the cause of its failure, and from each other.
const (
	LogEnds   = "; its log ends: "
	LineBreak = " | "
)

// UnfoldLog puts the program's last lines, where a note has those, on lines of their own.
func UnfoldLog(note string) string {
	cause, log, found := strings.Cut(note, LogEnds)
	if !found {
		return note
	}
	const newLine = "\n    "
	return cause + strings.TrimSpace(LogEnds) + newLine + strings.ReplaceAll(log, LineBreak, newLine)
}

// values matches quoted text, and any word with a digit or a slash: a number, an address, an id or a path.
var values = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s'"]*[\d/][^\s'"]*`)

// failureKind is a cause without what differs from trial to trial: values, and all but a log's last line.
func failureKind(cause string) string {
	cause, log, _ := strings.Cut(cause, LogEnds)
	lines := strings.Split(log, LineBreak)
	return values.ReplaceAllString(cause+" "+lines[len(lines)-1], "#")
}

const failedMark = ": a trial failed: "

// FailureNote tells of a failed trial of a data set. AddNotes keeps one for all that failed alike.
func FailureNote(dataset, cause string) string { return dataset + failedMark + cause }

// IsFailureNote reports whether a note is a FailureNote.
func IsFailureNote(note string) bool { return strings.Contains(note, failedMark) }

// NoteKind is the same for notes that say the same.
func NoteKind(note string) string {
	if dataset, cause, found := strings.Cut(note, failedMark); found {
		return dataset + failedMark + failureKind(cause)
	}
	return note
}
