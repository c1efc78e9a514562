// Package phrase words the parts of messages: hints for mistyped names, lists and amounts.
package phrase

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const mostListed = 16

// Hint returns, in parentheses, the valid name nearest to a wrong one, or the
// valid names if none is near.
func Hint(wrong string, valid []string) string {
	wrong = strings.ToLower(wrong)
	nearest := ""
	least := math.MaxInt
	for _, name := range valid {
		if edits, near := editsApart(wrong, strings.ToLower(name)); near && edits < least {
			nearest = name
			least = edits
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("(did you mean %q?)", nearest)
	case len(valid) == 0:
		return "(there are none)"
	case len(valid) > mostListed:
		return fmt.Sprintf("(choose from %s, … %s)", strings.Join(valid[:mostListed-1], ", "), valid[len(valid)-1])
	}
	return fmt.Sprintf("(choose from %s)", strings.Join(valid, ", "))
}

// editsApart reports whether a wrong word looks like a slip for a name, and how many edits lie between them.
// More edits than a slip makes lead to another word, as from "patience" to "variance".
func editsApart(wrong, name string) (edits int, near bool) {
	const longWord = 9
	letters := utf8.RuneCountInString(wrong)
	edits = levenshtein.ComputeDistance(wrong, name)
	if edits == 2 && slices.Equal(sortedLetters(wrong), sortedLetters(name)) {
		edits = 1 // two letters have changed places
	}
	if letters > 3 && len(name) > 3 && (strings.Contains(name, wrong) || strings.Contains(wrong, name)) {
		return min(edits, 2), true
	}
	return edits, edits <= 1 && edits < letters || edits == 2 && letters >= longWord
}

func sortedLetters(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
