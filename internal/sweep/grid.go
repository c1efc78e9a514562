package sweep

import (
	"iter"
	"maps"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Axis is a parameter with the values that a sweep gives it.
type Axis struct {
	Param
	Values []string `json:"values,omitempty"`
	// Distribution, if set, makes the two Values the ends of a range that a search samples.
	Distribution Distribution `json:"distribution,omitempty"`
}

// Config has one canonical value for each parameter that applies. Its getters
// return zero for one that does not.
type Config map[string]string

// Float returns a numeric parameter.
func (c Config) Float(name string) float64 { return parseFloat(c[name]) }

// Int returns an integer parameter.
func (c Config) Int(name string) int { return int(c.Float(name)) }

// Bool returns a boolean parameter.
func (c Config) Bool(name string) bool { return c[name] == "true" }

// Cell returns the parameter's value in c as a table's cell.
func (p Param) Cell(c Config) any {
	text, applies := c[p.Name]
	switch {
	case !applies:
		return nil
	case p.Type == table.Int:
		return int64(c.Float(p.Name))
	case p.Type == table.Float:
		return c.Float(p.Name)
	case p.Type == table.Bool:
		return c.Bool(p.Name)
	}
	return text
}

func (a *Axis) appliesTo(c Config) bool {
	return len(a.Values) > 0 && (a.When == nil || slices.Contains(a.When.Values, c[a.When.Param]))
}

// Configs yields the grid of one data set (see On), with the last axis changing fastest.
// A parameter that does not apply is absent, and does not multiply the grid.
func (s *Spec) Configs() iter.Seq[Config] {
	return func(yield func(Config) bool) { span(s.Axes, Config{}, yield) }
}

func span(axes []Axis, c Config, yield func(Config) bool) bool {
	if len(axes) == 0 {
		return yield(maps.Clone(c))
	}
	axis := &axes[0]
	if !axis.appliesTo(c) {
		return span(axes[1:], c, yield)
	}
	defer delete(c, axis.Name)
	for _, c[axis.Name] = range axis.Values {
		if !span(axes[1:], c, yield) {
			return false
		}
	}
	return true
}

// count is the size of span's grid, found without spanning it. It is a float
// so that an absurd grid cannot overflow.
func count(axes []Axis, c Config) float64 {
	if len(axes) == 0 {
		return 1
	}
	axis, rest := &axes[0], axes[1:]
	if !axis.appliesTo(c) {
		return count(rest, c)
	}
	if !slices.ContainsFunc(rest, func(a Axis) bool { return a.When != nil && a.When.Param == axis.Name }) {
		return float64(len(axis.Values)) * count(rest, c)
	}
	defer delete(c, axis.Name)
	var total float64
	for _, c[axis.Name] = range axis.Values {
		total += count(rest, c)
	}
	return total
}

// TrialsOn is the number of configurations on a data set, times the number of seeds.
func (s *Spec) TrialsOn(v Variant) int { return int(s.configurations(v)) * len(s.Seeds) }

// Trials is the number of trials in the sweep.
func (s *Spec) Trials() int { return int(s.size()) }

func (s *Spec) size() (trials float64) {
	for _, d := range s.Datasets {
		trials += s.configurations(d.Variant()) * float64(len(s.Seeds))
	}
	return trials
}

// Axis returns the named axis, which has no values if the study lacks it.
func (s *Spec) Axis(name string) Axis {
	for _, a := range s.Axes {
		if a.Name == name {
			return a
		}
	}
	return Axis{}
}
