package sweep

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/sweep/search"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Distribution says how an axis is sampled between its two values.
type Distribution string

// The distributions. An axis with none takes only the values that it lists.
const (
	Uniform    Distribution = "uniform"
	LogUniform Distribution = "log-uniform"
)

func isDistribution(n *node) bool {
	return n.kind == mapping && (n.get("min") != nil || n.get("max") != nil)
}

// read takes a distribution, or whatever values does.
func (a *Axis) read(n *node) (err error) {
	switch {
	case n.kind == list && slices.ContainsFunc(n.items, isDistribution):
		return n.errorf("%s takes one distribution, outside any list", a.Name)
	case !isDistribution(n):
		a.Values, err = a.values(n)
		return err
	case !a.Numeric():
		return n.errorf("%s is not a number, so it takes a value or a list and no distribution", a.Name)
	}
	var log bool
	a.Values, a.Distribution = []string{"", ""}, Uniform
	end := func(i int) setter {
		return func(_ string, n *node) (err error) {
			a.Values[i], err = a.value(n)
			return err
		}
	}
	if err := (keys{"min": end(0), "max": end(1), "log": boolean(&log)}).read(n, "distribution key"); err != nil {
		return err
	}
	switch low, high := parseFloat(a.Values[0]), parseFloat(a.Values[1]); {
	case slices.Contains(a.Values, "") || low >= high:
		return n.errorf("a distribution needs `min`, and a `max` above it")
	case log && low <= 0:
		return n.errorf("a logarithmic distribution needs a `min` above 0")
	case log:
		a.Distribution = LogUniform
	}
	return nil
}

func parseFloat(text string) float64 {
	x, _ := strconv.ParseFloat(text, 64)
	return x
}

// space is a sweep's axes as samplers see them.
type space struct {
	axes []Axis // those with values, and lists of numbers in rising order
	search.Space
}

func (s *Spec) space() (sp space) {
	for _, a := range s.Axes {
		if len(a.Values) == 0 {
			continue
		}
		d := search.Dimension{Choices: len(a.Values), Ordered: a.Numeric()}
		if a.Distribution != "" {
			d = search.Dimension{Min: parseFloat(a.Values[0]), Max: parseFloat(a.Values[1]), Log: a.Distribution == LogUniform, Integer: a.Type == table.Int}
		} else if a.Numeric() {
			a.Values = SortedNumbers(a.Values)
		}
		if a.When != nil {
			if d.When = sp.condition(a.When); d.When == nil {
				continue
			}
		}
		sp.axes, sp.Space = append(sp.axes, a), append(sp.Space, d)
	}
	return sp
}

// sure is a number of points that the space has at least, once reals are rounded to six digits.
func (sp space) sure() float64 {
	coarse := slices.Clone(sp.Space)
	for i, d := range coarse {
		if d.Choices == 0 && !d.Integer {
			coarse[i].Integer, coarse[i].Min, coarse[i].Max = true, 0, math.Floor(1e5*(d.Max-d.Min)/max(-d.Min, d.Max))
		}
	}
	return coarse.Size()
}

// SortedNumbers returns distinct canonical numbers in rising order.
func SortedNumbers(values []string) []string {
	return slices.Compact(slices.SortedFunc(slices.Values(values), func(x, y string) int { return cmp.Compare(parseFloat(x), parseFloat(y)) }))
}

// condition returns nil if no point can meet it.
func (sp space) condition(when *Condition) *search.Condition {
	c := &search.Condition{Dimension: slices.IndexFunc(sp.axes, func(a Axis) bool { return a.Name == when.Param })}
	for i := 0; c.Dimension >= 0 && i < len(sp.axes[c.Dimension].Values); i++ {
		if slices.Contains(when.Values, sp.axes[c.Dimension].Values[i]) {
			c.Choices = append(c.Choices, i)
		}
	}
	if c.Choices == nil {
		return nil
	}
	return c
}

func (sp space) config(p search.Point) Config {
	c := Config{}
	for i, a := range sp.axes {
		switch {
		case math.IsNaN(p[i]):
		case a.Distribution == "":
			c[a.Name] = a.Values[int(p[i])]
		case a.Type == table.Int:
			c[a.Name] = strconv.FormatInt(int64(p[i]), 10)
		default:
			c[a.Name] = formatFloat(p[i])
		}
	}
	return c
}

func (sp space) point(c Config) search.Point {
	p := make(search.Point, len(sp.axes))
	for i, a := range sp.axes {
		switch value, applies := c[a.Name]; {
		case !applies:
			p[i] = math.NaN()
		case a.Distribution == "":
			p[i] = float64(slices.Index(a.Values, value))
		default:
			p[i] = parseFloat(value)
		}
	}
	return p
}

// possible returns the values that a parameter can have in a trial. Of a
// distribution with too many to list, it returns the ends.
func (s *Spec) possible(name string) (values []string) {
	const most = 10_000
	a := s.Axis(name)
	switch {
	case s.Search != nil && s.Search.Stopping != nil && name == s.Search.Stopping.Length:
		for _, length := range s.Rungs() {
			values = append(values, strconv.Itoa(length))
		}
	case a.Distribution != "" && a.Type == table.Int && parseFloat(a.Values[1])-parseFloat(a.Values[0]) < most:
		for n := int64(parseFloat(a.Values[0])); n <= int64(parseFloat(a.Values[1])); n++ {
			values = append(values, strconv.FormatInt(n, 10))
		}
	}
	return distinct(append(values, s.Values(name)...), func(value string) string { return value })
}
