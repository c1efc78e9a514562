package sweep

import (
	"maps"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// grid is the combinations of some axes' values that match one rule, and none of some others.
type grid struct {
	axes    []Axis
	within  Rule
	without []Rule
}

func (g grid) allows(c Config) bool {
	return g.within.matches(c) && !slices.ContainsFunc(g.without, func(r Rule) bool { return r.matches(c) })
}

// span yields the ways to complete a configuration, from the i-th axis on.
func (g grid) span(i int, c Config, yield func(Config) bool) bool {
	if i == len(g.axes) {
		return !g.allows(c) || yield(withDefaults(g.axes, maps.Clone(c)))
	}
	axis := &g.axes[i]
	if !axis.appliesTo(c) {
		return g.span(i+1, c, yield)
	}
	defer delete(c, axis.Name)
	for _, c[axis.Name] = range axis.Values {
		if !g.span(i+1, c, yield) {
			return false
		}
	}
	return true
}

// count is the grid's size, found without spanning it. It is a float, so that an absurd grid cannot overflow.
func (g grid) count() float64 { return g.countFrom(0, Config{}) }

func (g grid) countFrom(i int, c Config) (total float64) {
	if i == len(g.axes) {
		if g.allows(c) {
			return 1
		}
		return 0
	}
	axis := &g.axes[i]
	if !axis.appliesTo(c) {
		return g.countFrom(i+1, c)
	}
	// The values that no condition names all count alike.
	others := axis.size()
	for _, value := range g.named(axis.Name) {
		if axis.has(value) {
			c[axis.Name] = value
			total += g.countFrom(i+1, c)
			others--
		}
	}
	delete(c, axis.Name)
	if others > 0 {
		total += others * g.countFrom(i+1, c)
	}
	return total
}

// named returns the values of a parameter that any condition has.
func (g grid) named(name string) []string {
	values := slices.Clone(g.within.valuesOf(name))
	for _, rule := range g.without {
		values = append(values, rule.valuesOf(name)...)
	}
	for i := range g.axes {
		a := &g.axes[i]
		values = append(values, a.Only.valuesOf(name)...)
		if a.When != nil && a.When.Param == name {
			values = append(values, a.When.Values...)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// sampled returns a distribution that applies to some of the grid, or nil.
func (g grid) sampled() *Axis {
	for i, a := range g.axes {
		if a.Distribution == "" {
			continue
		}
		narrowed := g
		narrowed.axes = slices.Clone(g.axes)
		narrowed.axes[i].Values = nil
		if narrowed.count() != g.count() {
			return &a
		}
	}
	return nil
}

// realValues stands for the size of a range of real numbers. It is finite, so that a product with 0 is 0.
const realValues = 1e9

func (a *Axis) size() float64 {
	switch {
	case a.Distribution == "":
		return float64(len(a.Values))
	case a.Type == table.Int:
		return math.Floor(parseFloat(a.Values[1])-parseFloat(a.Values[0])) + 1
	}
	return realValues
}

// has reports whether a value is one of those that the axis lists, or a whole number in its distribution.
func (a *Axis) has(value string) bool {
	if a.Distribution == "" {
		return slices.Contains(a.Values, value)
	}
	x := parseFloat(value)
	return a.Type == table.Int && value != Null && parseFloat(a.Values[0]) <= x && x <= parseFloat(a.Values[1])
}
