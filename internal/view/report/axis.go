package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// Axis is a parameter with the values that it has on one data set. A value's
// level is its index in Values.
type Axis struct {
	sweep.Axis
	// Title labels the parameter in a figure.
	Title string
	// Ticks has the values as figures show them, with numbers rounded and rising.
	Ticks []string

	index   int         // among the section's axes
	levels  map[any]int // by the value's cell in a table
	tickOf  []int       // by level
	numbers []float64   // by level
	scale   scale       // of a numeric parameter
	// param is as it was declared, and so makes the cells that the tables have.
	param sweep.Param
}

// notApplicable is the level of a parameter that a configuration does not have.
const notApplicable = -1

// Axes is a list of parameters.
type Axes []*Axis

// newAxes takes titles from the study's declarations, since a stored sweep has none.
func newAxes(swept []sweep.Axis, declared []sweep.Param) (axes Axes) {
	titles := map[string]string{}
	for _, p := range declared {
		titles[p.Name] = p.Label
	}
	for i, given := range swept {
		a := &Axis{Axis: given, Title: cmp.Or(titles[given.Name], Words(given.Name)), index: i, param: given.Param}
		a.levels = map[any]int{nil: notApplicable}
		for level, value := range a.Values {
			a.levels[a.Cell(sweep.Config{a.Name: value})] = level
			a.numbers = append(a.numbers, Parse(value))
		}
		if a.HasLiteral(sweep.Null) { // which has no place on a scale
			a.Type = table.Text
		}
		if a.Numeric() && len(a.Values) > 0 {
			a.scale = newScale(a.numbers, a.Distribution)
		}
		a.setTicks()
		axes = append(axes, a)
	}
	return axes
}

func (a *Axis) setTicks() {
	order := make([]int, len(a.Values))
	for level := range order {
		order[level] = level
	}
	if a.Numeric() {
		slices.SortFunc(order, func(i, j int) int { return cmp.Compare(a.numbers[i], a.numbers[j]) })
	}
	a.tickOf = make([]int, len(order))
	for tick, level := range order {
		text := a.Values[level]
		if a.Numeric() {
			text = chart.Number(a.numbers[level], 4)
		}
		a.Ticks = append(a.Ticks, text)
		a.tickOf[level] = tick
	}
}

// Named returns a parameter, or nil if the study lacks it.
func (axes Axes) Named(name string) *Axis {
	for _, a := range axes {
		if a.Name == name {
			return a
		}
	}
	return nil
}

// Varying returns the first of the named parameters that has several values, or nil.
func (axes Axes) Varying(names ...string) *Axis {
	for _, name := range names {
		if a := axes.Named(name); a != nil && a.varies() {
			return a
		}
	}
	return nil
}

// ProblemNames names the parameters that set the problem and have several values.
func (axes Axes) ProblemNames() (names []string) {
	for _, a := range axes {
		if a.Problem && a.varies() {
			names = append(names, a.Name)
		}
	}
	return names
}

func (a *Axis) varies() bool { return len(a.Values) > 1 }

// Level returns the level of a configuration's value, which is negative if it has none.
func (a *Axis) Level(c *Config) int { return c.levels[a.index] }

// AppliesTo reports whether a configuration has the parameter.
func (a *Axis) AppliesTo(c *Config) bool { return a.Level(c) != notApplicable }

// Value returns a configuration's value, or "".
func (a *Axis) Value(c *Config) string {
	if !a.AppliesTo(c) {
		return ""
	}
	return a.Values[a.Level(c)]
}

// Tick returns the index in Ticks of a configuration that has the parameter.
func (a *Axis) Tick(c *Config) int { return a.tickOf[a.Level(c)] }

// shown returns the value of a configuration that has the parameter, as figures show it.
func (a *Axis) shown(c *Config) string { return a.Ticks[a.Tick(c)] }

// Position returns where a configuration stands on ChartAxis.
func (a *Axis) Position(c *Config) float64 {
	if a.Numeric() && !a.AppliesTo(c) {
		return 0
	}
	return a.positionOf(a.Level(c))
}

func (a *Axis) positionOf(level int) float64 {
	if a.Numeric() {
		return a.numbers[level]
	}
	return float64(level)
}

// levelIn returns the level of the value that some parameters have.
func (a *Axis) levelIn(params sweep.Config) int { return a.levels[a.param.Cell(params)] }

// continuous reports whether a search draws the values from a range that has too many to list.
func (a *Axis) continuous() bool {
	return a.Distribution != "" && a.Numeric() && (a.Type != table.Int || a.scale.high-a.scale.low >= mostMarks)
}

func (a *Axis) isMethod() bool { return a.Name == sweep.MethodParam }

// Range returns the first and the last tick of a numeric parameter.
func (a *Axis) Range() (low, high float64) {
	return Parse(a.Ticks[0]), Parse(a.Ticks[len(a.Ticks)-1])
}

// ChartAxis is the parameter as a figure's axis.
func (a *Axis) ChartAxis() chart.Axis {
	if !a.Numeric() {
		return chart.Axis{Label: a.Title, Levels: a.Ticks}
	}
	return chart.Axis{Label: a.Title, Log: a.scale.log, Whole: a.Type == table.Int}
}

// Parse returns a parameter's value as a number, or 0 if it is none.
func Parse(value string) float64 {
	x, _ := strconv.ParseFloat(value, 64)
	return x
}
