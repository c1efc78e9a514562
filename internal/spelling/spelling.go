// Package spelling words the parts of messages: hints for mistyped names, and counts.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostListed = 16

// Hint returns, in parentheses, the valid name nearest to a wrong one, or the
// valid names if none is near.
func Hint(wrong string, valid []string) string {
	wrong = strings.ToLower(wrong)
	nearest, least := "", len(wrong)/3+2
	for _, name := range valid {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(wrong, lower)
		if len(wrong) > 3 && len(lower) > 3 && (strings.Contains(lower, wrong) || strings.Contains(wrong, lower)) {
			distance = min(distance, 2)
		}
		if distance < least && distance < len(wrong) {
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
