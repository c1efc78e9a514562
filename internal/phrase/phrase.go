// Package phrase words the parts of messages: hints for mistyped names, lists and amounts.
package phrase

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const mostListed = 16

// Hint returns, in parentheses, the valid name nearest to a wrong one, or the
// valid names if none is near.
func Hint(wrong string, valid []string) string {
	wrong = strings.ToLower(wrong)
	letters := utf8.RuneCountInString(wrong)
	nearest, least := "", letters/3+2
	for _, name := range valid {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(wrong, lower)
		if letters > 3 && len(lower) > 3 && (strings.Contains(lower, wrong) || strings.Contains(wrong, lower)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < letters {
			nearest, least = name, distance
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
