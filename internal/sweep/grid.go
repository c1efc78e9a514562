package sweep

import (
	"iter"
	"slices"

	"github.com/pcsweep/pcsweep/internal/table"
)

// Axis is a parameter with the values that a sweep gives it.
type Axis struct {
	Param
	Values []string `json:"values,omitempty"`
	// Distribution, if set, makes the two Values the ends of a range that a search samples.
	Distribution Distribution `json:"distribution,omitempty"`
	// Only is the file's `when`. Where it does not hold, the parameter has its default, if it has one.
	Only Rule `json:"only,omitempty"`
}

// AtDefault reports whether the axis has the values that it would have if the file gave none.
func (a Axis) AtDefault() bool {
	if a.Implied != nil {
		return slices.Equal(a.Values, []string{a.Implied.Value})
	}
	return slices.Equal(a.Values, a.Default)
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
	case !applies || p.IsNull(text):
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

// conditions returns the study's and the file's.
func (a *Axis) conditions() Rule {
	if a.When == nil {
		return a.Only
	}
	return append(Rule{*a.When}, a.Only...)
}

func (a *Axis) appliesTo(c Config) bool {
	return len(a.Values) > 0 && (a.When == nil || a.When.holds(c)) && a.Only.matches(c)
}

// withDefaults fills in the parameters that only the file's `when` has kept out.
func withDefaults(axes []Axis, c Config) Config {
	for i := range axes {
		a := &axes[i]
		if a.Only == nil || len(a.Default) != 1 || len(a.Values) == 0 {
			continue
		}
		if _, has := c[a.Name]; !has && (a.When == nil || a.When.holds(c)) {
			c[a.Name] = a.Default[0]
		}
	}
	return c
}

// Configs yields the grid of one data set (see On), with the last axis changing fastest, and then those of `include`.
// A parameter that does not apply is absent, and does not multiply the grid.
func (s *Spec) Configs() iter.Seq[Config] {
	return configsOf(append([]grid{s.base()}, s.included()...))
}

// Searched yields the part of Configs that a search chooses from.
func (s *Spec) Searched() iter.Seq[Config] { return configsOf([]grid{s.base()}) }

// Included yields the rest of Configs, which a search tries in any case.
func (s *Spec) Included() iter.Seq[Config] { return configsOf(s.included()) }

func configsOf(grids []grid) iter.Seq[Config] {
	return func(yield func(Config) bool) {
		for _, g := range grids {
			if !g.span(0, Config{}, yield) {
				return
			}
		}
	}
}

// base leaves to `include` what it matches, so that no configuration comes twice.
func (s *Spec) base() grid { return grid{axes: s.Axes, without: slices.Concat(s.Exclude, s.Include)} }

func (s *Spec) included() (grids []grid) {
	for i, rule := range s.Include {
		g := s.pinned(rule)
		g.without = s.Include[:i]
		grids = append(grids, g)
	}
	return grids
}

// IncludedCount is the number of configurations that Included yields.
func (s *Spec) IncludedCount() int { return int(s.includedCount()) }

func (s *Spec) includedCount() (count float64) {
	for _, g := range s.included() {
		count += g.count()
	}
	return count
}

// pinned returns the grid in which a rule's values replace the sweep's.
func (s *Spec) pinned(rule Rule) grid {
	g := grid{axes: slices.Clone(s.Axes), within: rule}
	for i, a := range g.axes {
		if values := rule.valuesOf(a.Name); values != nil && a.Values != nil {
			g.axes[i].Values = values
			g.axes[i].Distribution = ""
		}
	}
	return g
}

// TrialsOn is the number of configurations on a data set, times the number of seeds.
func (s *Spec) TrialsOn(v Variant) int { return int(s.configurations(v)) * len(s.Seeds) }

// AtOnce is the most trials that train at once on some slots.
func (s *Spec) AtOnce(slots int) int {
	if s.Parallelism > 0 {
		return min(slots, s.Parallelism)
	}
	return slots
}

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
