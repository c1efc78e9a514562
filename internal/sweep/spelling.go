package sweep

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Null is the canonical text of a value that is null.
const Null = "null"

// Spelling says how a parameter's values reach a program, which can tell 1 from 1.0. A value's canonical
// text departs from the shortest only where the program would get the wrong type, so that few ids change.
// It is empty for a study's own parameters, and in runs of the first release.
type Spelling string

const (
	// inPlaceholder and inFile stand for a placeholder, and for $PCSWEEP_PARAMS alone.
	inPlaceholder Spelling = "placeholder"
	inFile        Spelling = "file"
	// exact is for {args} and functions. There, each value of a mixture keeps its own type too.
	exact Spelling = "exact"
)

// spell returns the canonical text of a number that was written as a whole one, or not.
func (p Param) spell(text string, asWhole bool) string {
	if p.Spelling == "" || p.Type != table.Float {
		return text
	}
	received := text
	if p.Spelling == inFile {
		received = string(p.JSON(text))
	}
	if whole.MatchString(received) == asWhole {
		return text
	}
	digits := strconv.FormatFloat(parseFloat(text), 'f', -1, 64)
	if asWhole {
		return digits
	}
	return digits + ".0"
}

// isLiteral reports whether a value has a type of its own, in place of the parameter's.
func (p Param) isLiteral(n *node) bool {
	if p.Spelling == "" {
		return false
	}
	inMixture := p.Spelling == exact && p.Type == table.Text && n.kind == scalar && n.inferType() != table.Text
	return n.kind == null || n.kind == list || inMixture
}

// HasLiteral reports whether a value is one of the parameter's Literals.
func (p Param) HasLiteral(value string) bool { return slices.Contains(p.Literals, value) }

// IsNull reports whether a value is null, and not the word.
func (p Param) IsNull(value string) bool { return value == Null && p.HasLiteral(Null) }

// literal returns a value as JSON.
func (n *node) literal() (string, error) {
	switch n.kind {
	case null:
		return Null, nil
	case mapping:
		return "", n.errorf("a value cannot hold a mapping; give each of its keys a parameter with a dotted name, such as model.depth")
	case list:
		items := make([]string, len(n.items))
		for i, item := range n.items {
			var err error
			if items[i], err = item.literal(); err != nil {
				return "", err
			}
		}
		return "[" + strings.Join(items, ", ") + "]", nil
	}
	x := parseFloat(n.text)
	switch t := n.inferType(); {
	case t == table.Bool:
		return strings.ToLower(n.text), nil
	case t == table.Text || math.IsInf(x, 0):
		return quote(n.text), nil
	default:
		return Param{Type: table.Float, Spelling: exact}.spell(formatFloat(x), t == table.Int), nil
	}
}

// quote returns text as a string of JSON, which YAML reads too.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSpace(quoted.String())
}

// JSON returns a value as a program reads it from $PCSWEEP_PARAMS.
func (p Param) JSON(value string) json.RawMessage {
	switch {
	case p.HasLiteral(value):
	case p.Type == table.Text:
		value = quote(value)
	case p.Type == table.Float && p.Spelling != exact && !strings.HasSuffix(value, ".0"):
		number, _ := json.Marshal(parseFloat(value)) // it is finite
		return number
	}
	return json.RawMessage(value)
}

// Typed returns a configuration with each value as JSON. A parameter that does not apply is absent.
func (s *Spec) Typed(c Config) map[string]json.RawMessage {
	typed := map[string]json.RawMessage{}
	for _, a := range s.Axes {
		if value, applies := c[a.Name]; applies {
			typed[a.Name] = a.JSON(value)
		}
	}
	return typed
}
