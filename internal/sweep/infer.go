package sweep

import (
	"math"
	"regexp"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

const largestWhole = 1<<53 - 1

var (
	whole  = regexp.MustCompile(`^[-+]?\d+$`)
	padded = regexp.MustCompile(`^[-+]?0\d`)
)

// inferParam declares a parameter by how its values are written in some `params`. Values of
// several types are all text, except that whole numbers go with real ones.
func inferParam(name string, places []*node) Param {
	if name == LengthParam {
		return Param{Name: name, Type: table.Int, Max: 1e9 - 1}
	}
	p, seen := Param{Name: name, Type: table.Text}, map[table.Type]bool{}
	for _, params := range places {
		if n := params.get(name); n != nil {
			for _, item := range n.each() {
				seen[item.inferType()] = true
			}
		}
	}
	switch {
	case seen[table.Text] || seen[table.Bool] && len(seen) > 1:
	case seen[table.Bool]:
		p.Type = table.Bool
	case seen[table.Float]:
		p.Type, p.Min, p.Max = table.Float, -math.MaxFloat64, math.MaxFloat64
	default:
		p.Type, p.Min, p.Max = table.Int, -largestWhole, largestWhole
	}
	return p
}

// inferType leaves as text what a number would not keep, such as 007 or twenty digits.
func (n *node) inferType() table.Type {
	if n.kind == mapping {
		for _, f := range n.fields {
			if f.key.text == "count" || f.key.text != "log" && !whole.MatchString(f.value.text) {
				return table.Float
			}
		}
		return table.Int
	}
	x := parseFloat(n.text)
	switch {
	case n.quoted || padded.MatchString(n.text):
	case strings.EqualFold(n.text, "true") || strings.EqualFold(n.text, "false"):
		return table.Bool
	case whole.MatchString(n.text):
		if math.Abs(x) <= largestWhole {
			return table.Int
		}
	case decimal.MatchString(n.text):
		return table.Float
	}
	return table.Text
}
