package sweep

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/table"
)

const largestWhole = 1<<53 - 1

var (
	whole  = regexp.MustCompile(`^[-+]?\d+$`)
	padded = regexp.MustCompile(`^[-+]?0\d`)
)

// inferParam declares a program's parameter by how its values are written. Values of several
// types are all text, except that whole numbers go with real ones, and null goes with any.
func inferParam(name string, spelling Spelling, written []*node) (Param, error) {
	p := Param{Name: name, Type: table.Text, Spelling: spelling}
	seen := map[table.Type]bool{}
	for _, item := range written {
		if item.kind != null {
			seen[item.inferType()] = true
		}
	}
	switch {
	case name == LengthParam:
		p.Type = table.Int
		p.Max = 1e9 - 1
	case seen[table.Text] || seen[table.Bool] && len(seen) > 1:
	case seen[table.Bool]:
		p.Type = table.Bool
	case seen[table.Float]:
		p.Type = table.Float
		p.Min = -math.MaxFloat64
		p.Max = math.MaxFloat64
	default:
		p.Type = table.Int
		p.Min = -largestWhole
		p.Max = largestWhole
	}
	return p, p.collectLiterals(written)
}

func (p *Param) collectLiterals(written []*node) error {
	for _, item := range written {
		if !p.isLiteral(item) {
			continue
		}
		literal, err := item.literal()
		if err != nil {
			return err
		}
		p.Literals = append(p.Literals, literal)
	}
	slices.Sort(p.Literals)
	p.Literals = slices.Compact(p.Literals)
	for _, item := range written {
		if item.kind == scalar && !p.isLiteral(item) && p.HasLiteral(item.text) {
			return item.errorf("%s has %s both with and without quotes, and a table could not tell them apart", p.Name, item.text)
		}
	}
	return nil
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
