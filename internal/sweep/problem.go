package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Varies reports whether a parameter has several values on one data set (see On).
func (s *Spec) Varies(a Axis) bool {
	if len(a.Values) != 1 {
		return len(a.Values) > 1
	}
	return slices.ContainsFunc(s.Unlisted(a.Name), func(value string) bool { return value != a.Values[0] })
}

// ProblemAxes returns the parameters that set the problem and have several values on one data set (see On).
func (s *Spec) ProblemAxes() (axes Problems) {
	for _, a := range s.Axes {
		if a.Problem && s.Varies(a) {
			axes = append(axes, a)
		}
	}
	return axes
}

// SweptProblems returns the parameters that are among the ProblemAxes of any data set.
func (s *Spec) SweptProblems() (axes Problems) {
	swept := map[string]bool{}
	for _, d := range s.Datasets {
		for _, a := range s.On(d.Variant()).ProblemAxes() {
			swept[a.Name] = true
		}
	}
	for _, a := range s.Axes {
		if swept[a.Name] {
			axes = append(axes, a)
		}
	}
	return axes
}

// WithinProblem returns the sweep as it is once the problem is given, where no parameter that sets it has any values.
func (s *Spec) WithinProblem() *Spec {
	within := *s
	within.Axes = slices.Clone(s.Axes)
	for i := range within.Axes {
		if within.Axes[i].Problem {
			within.Axes[i].Values = nil
		}
	}
	return &within
}

// Problems are the parameters by which a data set's problems differ.
type Problems []Axis

// Names returns those of the parameters.
func (axes Problems) Names() (names []string) {
	for _, a := range axes {
		names = append(names, a.Name)
	}
	return names
}

// Of returns the part of a configuration that says which problem it faces.
func (axes Problems) Of(c Config) Config {
	problem := Config{}
	for _, a := range axes {
		if value, applies := c[a.Name]; applies {
			problem[a.Name] = value
		}
	}
	return problem
}

// Describe names a configuration's problem, as in "noise 1, shift 0". It is "" where there is only one.
func (axes Problems) Describe(c Config) string {
	var parts []string
	for _, a := range axes {
		if value, applies := c[a.Name]; applies {
			parts = append(parts, a.Name+" "+value)
		}
	}
	return strings.Join(parts, ", ")
}

// Compare orders two configurations by their problems, with numbers rising.
func (axes Problems) Compare(a, b Config) int {
	for _, axis := range axes {
		order := cmp.Or(cmp.Compare(a.Float(axis.Name), b.Float(axis.Name)), cmp.Compare(a[axis.Name], b[axis.Name]))
		if order != 0 {
			return order
		}
	}
	return 0
}

// ByProblem parts items by the problems that they face, in the order of Compare. Each group keeps its order.
func ByProblem[T any](axes Problems, items []T, params func(T) Config) [][]T {
	if len(axes) == 0 && len(items) > 0 {
		return [][]T{slices.Clone(items)}
	}
	groups := map[string][]T{}
	for _, item := range items {
		name := axes.Describe(params(item))
		groups[name] = append(groups[name], item)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []T) int { return axes.Compare(params(a[0]), params(b[0])) })
}

// checkSearchedProblems keeps a search from choosing among problems, where it would only find the easiest.
func (s *Spec) checkSearchedProblems(n *node) error {
	swept := s.SweptProblems().Names()
	for i := range s.Axes {
		a := &s.Axes[i]
		if !slices.Contains(swept, a.Name) {
			continue
		}
		sampled := a.Distribution != ""
		chooses := s.Search.comparesAll() || sampled && s.Search.Decides()
		switch {
		case a.Searchable && (chooses || sampled):
			s.Notes = append(s.Notes, fmt.Sprintf("WARNING: %s sets the problem, so this search favours its easiest values and not the best method; "+
				"list its values and search with grid, random or sobol, or run a search for each", a.Name))
			a.Problem = !sampled // or each configuration would rank first on a problem of its own
		case chooses:
			return n.errorf("this search would compare scores on different data, since %s sets the problem; give it one value, "+
				"or list its values and use only grid, random or sobol, with or without halving", a.Name)
		case s.Search.Decides():
			s.Notes = append(s.Notes, a.Name+" sets the problem, so halving cuts within each of its values")
		}
	}
	return nil
}

// comparesAll reports whether the search judges all its configurations against each other. Halving stays within a problem.
func (s *Search) comparesAll() bool {
	stops := s.Stopping != nil && !s.Stopping.Is(Halving)
	return s.Adaptive() || stops || s.Race || s.Target != nil || s.Confirm > 0
}
