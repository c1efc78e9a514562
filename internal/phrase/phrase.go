// Package phrase words the parts of messages: hints for mistyped names, lists and amounts.
package phrase

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// mostListed leaves room for all the keys of a sweep file, and all of a study's parameters.
	mostListed    = 40
	mostSuggested = 3
)

// Hint returns, in parentheses, the valid names nearest to a wrong one, or all
// the valid names if none is near.
func Hint(wrong string, valid []string) string {
	if suggestion := Suggest(wrong, valid); suggestion != "" {
		return suggestion
	}
	switch {
	case len(valid) == 0:
		return "(there are none)"
	case len(valid) > mostListed:
		return fmt.Sprintf("(choose from %s, … %s)", strings.Join(valid[:mostListed-1], ", "), valid[len(valid)-1])
	}
	return fmt.Sprintf("(choose from %s)", strings.Join(valid, ", "))
}

// Suggest returns, in parentheses, the valid names nearest to a wrong one. It
// returns "" if none is near, or if too many are equally near.
func Suggest(wrong string, valid []string) string {
	var nearest []string
	least := unrelated
	for _, name := range valid {
		d := distanceOf(normalize(wrong), normalize(name))
		if d < least {
			nearest = nil
			least = d
		}
		if d == least && !slices.Contains(nearest, strconv.Quote(name)) {
			nearest = append(nearest, strconv.Quote(name))
		}
	}
	if least == unrelated || len(nearest) > mostSuggested {
		return ""
	}
	return "(did you mean " + strings.Join(nearest, " or ") + "?)"
}

var separators = strings.NewReplacer("-", "_", " ", "_", ".", "_", "/", "_")

// normalize removes what never tells two names apart: case, a flag's dashes and the kind of separator.
func normalize(word string) string {
	word = strings.TrimPrefix(word, "--")
	return separators.Replace(strings.ToLower(word))
}

// distance orders the ways in which a wrong word can stand for a name, from the likeliest on.
type distance int

const (
	same distance = iota
	synonym
	slip // a letter is left out, added, or swapped with another
	part
	misspelling
	unrelated
)

// synonyms has other programs' words for pcsweep's, which no count of edits would find.
var synonyms = map[string][]string{
	"add":        {"create"},
	"clean":      {"prune"},
	"dashboard":  {"ui"},
	"delete":     {"remove"},
	"depth":      {"hidden_layers"},
	"file":       {"path"},
	"gpu":        {"cuda"},
	"jobs":       {"slots"},
	"lr":         {"learning_rate"},
	"ls":         {"list"},
	"model":      {"method"},
	"parameters": {"params"},
	"sampler":    {"algorithm"},
	"start":      {"from", "run"},
	"stop":       {"to", "cancel"},
	"target":     {"label"},
	"train":      {"run"},
	"trials":     {"configurations"},
	"workers":    {"slots"},
}

func distanceOf(wrong, name string) distance {
	// In a short word, one other letter makes another word, as from "stop" to "step".
	// In all but a long one two do, as from "patience" to "variance".
	const shortWord, longWord = 4, 9
	typed := []rune(wrong)
	meant := []rune(name)
	switch {
	case len(typed) == 0 || len(meant) == 0:
		return unrelated
	case wrong == name:
		return same
	case slices.Contains(synonyms[wrong], name):
		return synonym
	}
	edits := levenshtein.ComputeDistance(wrong, name)
	swapped := edits == 2 && slices.Equal(sortedLetters(wrong), sortedLetters(name))
	// "sync" is not "async", and "run1" is not "run2".
	alike := typed[0] == meant[0] && digits(wrong) == digits(name)
	switch {
	case swapped && digits(wrong) == digits(name), alike && edits == 1 && len(typed) != len(meant):
		return slip
	case len(typed) >= 3 && startsWordOf(wrong, name), len(meant) >= shortWord && startsWordOf(name, wrong):
		return part
	case alike && edits == 1 && len(typed) > shortWord, alike && edits == 2 && len(typed) >= longWord:
		return misspelling
	}
	return unrelated
}

// startsWordOf reports whether a text stands in a name, at the start of one of its words.
func startsWordOf(text, name string) bool { return strings.Contains("_"+name, "_"+text) }

func sortedLetters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }

func digits(word string) string {
	return string(slices.DeleteFunc([]rune(word), func(r rune) bool { return r < '0' || r > '9' }))
}
