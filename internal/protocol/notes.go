package protocol

import (
	"slices"
	"strings"
)

// These set a program's last lines off from the cause of its failure, and from each other.
const (
	LogEnds   = "; its log ends: "
	LineBreak = " | "
)

// splitLog returns a note's own words, and the program's last lines if it has those.
func splitLog(note string) (text string, log []string) {
	text, folded, found := strings.Cut(note, LogEnds)
	if !found {
		return note, nil
	}
	return text, strings.Split(folded, LineBreak)
}

// UnfoldLog puts the program's last lines, where a note has those, on lines of their own.
func UnfoldLog(note string) string {
	text, log := splitLog(note)
	if log == nil {
		return note
	}
	const newLine = "\n    "
	return text + strings.TrimSpace(LogEnds) + newLine + strings.Join(log, newLine)
}

const failedMark = "a trial failed: "

// FailureNote tells of a failed trial of a data set. AddNotes keeps one for all that failed alike.
func FailureNote(dataset, cause string) string { return dataset + ": " + failedMark + cause }

// IsFailureNote reports whether a note is a FailureNote, with its data set or without.
func IsFailureNote(note string) bool { return strings.Contains(note, failedMark) }

// NoteKind is the same for notes that say the same.
func NoteKind(note string) string {
	if dataset, cause, found := strings.Cut(note, failedMark); found {
		return dataset + failedMark + failureKind(cause)
	}
	return note
}

// AddNotes appends the notes that are new, up to a limit that keeps payloads small.
func AddNotes(notes []string, more ...string) []string {
	const most = 20
	for _, note := range more {
		note = shorten(note)
		kind := NoteKind(note)
		if len(notes) < most && !slices.ContainsFunc(notes, func(other string) bool { return NoteKind(other) == kind }) {
			notes = append(notes, note)
		}
	}
	return notes
}

// A note's own words may have this many letters, and so may its log.
const longestNote = 400

// shorten leaves out whole words from the middle of a long note, and whole lines from the start of its log.
func shorten(note string) string {
	text, log := splitLog(note)
	if log == nil {
		return dropMiddle(text)
	}
	for len(log) > 1 && len([]rune(strings.Join(log, LineBreak))) > longestNote {
		log = log[1:]
	}
	return dropMiddle(text) + LogEnds + dropMiddle(strings.Join(log, LineBreak))
}

// dropMiddle cuts within a word only if that fills half the room.
func dropMiddle(text string) string {
	letters := []rune(text)
	if len(letters) <= longestNote {
		return text
	}
	const gap = " … "
	const kept = longestNote/2 - len(gap)
	start := string(letters[:kept])
	if space := strings.LastIndexByte(start, ' '); space > 0 {
		start = start[:space]
	}
	end := string(letters[len(letters)-kept:])
	if _, whole, found := strings.Cut(end, " "); found {
		end = whole
	}
	return start + gap + end
}
