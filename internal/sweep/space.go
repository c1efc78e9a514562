package sweep

import (
	"math"
	"slices"
	"strconv"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
	"github.com/pcsweep/pcsweep/internal/table"
)

// Space is a sweep's axes as samplers see them.
type Space struct {
	search.Space
	// axes has one for each dimension, with lists of numbers in rising order. all has the sweep's.
	axes, all []Axis
}

// Space returns the axes of one data set (see On) as samplers see them.
func (s *Spec) Space() Space {
	sp := Space{all: s.Axes}
	for _, a := range s.Axes {
		conditions, possible := sp.conditions(a.conditions())
		if len(a.Values) == 0 || !possible {
			continue
		}
		d := search.Dimension{Choices: len(a.Values), Ordered: a.Numeric() && !a.HasLiteral(Null)}
		if a.Distribution != "" {
			d = search.Dimension{Min: parseFloat(a.Values[0]), Max: parseFloat(a.Values[1]), Log: a.Distribution == LogUniform, Integer: a.Type == table.Int}
		} else if d.Ordered {
			a.Values = SortedNumbers(a.Values)
		}
		d.When = conditions
		sp.axes = append(sp.axes, a)
		sp.Space = append(sp.Space, d)
	}
	for _, rule := range s.base().without {
		if conditions, possible := sp.conditions(rule); possible {
			sp.Exclude(conditions)
		}
	}
	return sp
}

// conditions translates a rule, unless no point can match it.
func (sp Space) conditions(rule Rule) (all []search.Condition, possible bool) {
	for _, when := range rule {
		c := search.Condition{Dimension: slices.IndexFunc(sp.axes, func(a Axis) bool { return a.Name == when.Param })}
		for _, value := range when.Values {
			if c.Dimension >= 0 && sp.axes[c.Dimension].has(value) {
				c.Choices = append(c.Choices, int(sp.axes[c.Dimension].coordinate(value)))
			}
		}
		if c.Choices == nil {
			return nil, false
		}
		all = append(all, c)
	}
	return all, true
}

func (a *Axis) coordinate(value string) float64 {
	if a.Distribution == "" {
		return float64(slices.Index(a.Values, value))
	}
	return parseFloat(value)
}

// Config returns the configuration at a point.
func (sp Space) Config(p search.Point) Config {
	c := Config{}
	for i, a := range sp.axes {
		switch {
		case math.IsNaN(p[i]):
		case a.Distribution == "":
			c[a.Name] = a.Values[int(p[i])]
		case a.Type == table.Int:
			c[a.Name] = strconv.FormatInt(int64(p[i]), 10)
		default:
			c[a.Name] = a.spell(formatFloat(p[i]), false)
		}
	}
	return withDefaults(sp.all, c)
}

// Point is the inverse of Config.
func (sp Space) Point(c Config) search.Point {
	p := make(search.Point, len(sp.axes))
	chosen := Config{} // without the defaults that Config has filled in
	for i, a := range sp.axes {
		p[i] = math.NaN()
		if a.appliesTo(chosen) {
			chosen[a.Name] = c[a.Name]
			p[i] = a.coordinate(c[a.Name])
		}
	}
	return p
}

// sureToDiffer is a number of configurations that a search has at least, once reals are rounded to six digits.
func (s *Spec) sureToDiffer() float64 {
	coarse := s.base()
	coarse.axes = slices.Clone(coarse.axes)
	for i, a := range coarse.axes {
		if a.Distribution == "" || a.Type == table.Int || a.Values == nil {
			continue
		}
		low := parseFloat(a.Values[0])
		high := parseFloat(a.Values[1])
		steps := math.Floor(1e5 * (high/max(-low, high) - low/max(-low, high)))
		coarse.axes[i].Type = table.Int
		coarse.axes[i].Values = []string{"0", formatFloat(steps)}
	}
	return coarse.count() + s.includedCount()
}
