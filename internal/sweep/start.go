package sweep

import (
	"errors"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search"
)

// readStart reads the configurations that a search tries first.
func (s *Spec) readStart(n *node) error {
	var faults []error
	for _, item := range entries(n) {
		rule, err := s.readRule(item, s.startValue)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		given := Config{}
		for _, condition := range rule {
			given[condition.Param] = condition.Values[0]
		}
		fits := func(d Dataset) bool { return s.On(d.Variant()).Space().complete(given, s.Search.Seed, 0) != nil }
		if !slices.ContainsFunc(s.Datasets, fits) {
			faults = append(faults, item.errorf("the search has no configuration with these values, as `when`, `exclude` or `include` takes it out"))
		}
		s.Search.Start = append(s.Search.Start, given)
	}
	if most := s.Search.Configurations; most > 0 && len(s.Search.Start) > most {
		faults = append(faults, n.errorf("`start` has %d configurations, and the search tries only %d", len(s.Search.Start), most))
	}
	return errors.Join(faults...)
}

func (s *Spec) startValue(a Axis, n *node) (values []string, err error) {
	if a.Distribution == "" {
		values, err = s.sweptValues(a, n)
	} else {
		values, err = a.values(n)
	}
	switch {
	case err != nil:
		return nil, err
	case len(values) != 1:
		return nil, n.errorf("give %s one value in each configuration of `start`", a.Name)
	case a.Distribution != "" && !a.spans(values[0]):
		return nil, n.errorf("%s is searched from %s to %s; widen that, or try this configuration under `include`", a.Name, a.Values[0], a.Values[1])
	}
	return values, nil
}

// spans reports whether a search can give the parameter a value.
func (a *Axis) spans(value string) bool {
	if a.Distribution == "" {
		return slices.Contains(a.Values, value)
	}
	x := parseFloat(value)
	return decimal.MatchString(value) && parseFloat(a.Values[0]) <= x && x <= parseFloat(a.Values[1])
}

// Starts returns the points of `start` that the space has. What they leave open is drawn.
func (sp Space) Starts(found *Search) (points []search.Point) {
	for i, given := range found.Start {
		if p := sp.complete(given, found.Seed, i); p != nil {
			points = append(points, p)
		}
	}
	return points
}

func (sp Space) complete(given Config, seed int64, index int) search.Point {
	p := slices.Repeat(search.Point{math.NaN()}, len(sp.axes))
	for name, value := range given {
		i := sp.Dimension(name)
		if i < 0 || !sp.axes[i].spans(value) {
			return nil
		}
		p[i] = sp.axes[i].coordinate(value)
	}
	return sp.Complete(p, seed, index)
}

// Dimension returns a parameter's place in a point, or -1.
func (sp Space) Dimension(name string) int {
	return slices.IndexFunc(sp.axes, func(a Axis) bool { return a.Name == name })
}

// Locate returns the point of a configuration from anywhere, or nil if it lies outside the space.
func (sp Space) Locate(c Config) search.Point {
	p := sp.Point(c)
	for i, a := range sp.axes {
		if !math.IsNaN(p[i]) && !a.spans(c[a.Name]) {
			return nil
		}
	}
	if !sp.Allows(p) {
		return nil
	}
	return p
}
