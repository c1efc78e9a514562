package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// section holds what the tables say of one data set.
type section struct {
	spec     *sweep.Spec
	parts    *parts
	info     *dataset.Info
	spectrum *analysis.Spectrum
	methods  []string // all that the study has, which fixes their colours
	earlier  *earlier
	trace    *sweep.Trace // nil without a search
	// configs is in order of rank.
	configs []*config
	// hardware is what most trials ran on. Figures of time show only that.
	hardware string
	// majority is the mean majority-class rate, and rowRatio that of tested to training rows.
	majority, rowRatio mean
}

// axis returns the place of a parameter among the axes, or -1 unless it is swept.
func (s *section) axis(name string) int {
	return slices.IndexFunc(s.spec.Axes, func(a sweep.Axis) bool { return a.Name == name && len(a.Values) > 1 })
}

// swept returns the axes that have several values and apply to something.
func (s *section) swept() (axes []int) {
	for i, a := range s.spec.Axes {
		if len(a.Values) > 1 && slices.ContainsFunc(s.configs, func(c *config) bool { return c.levels[i] >= 0 }) {
			axes = append(axes, i)
		}
	}
	return axes
}

// param returns a configuration's value on an axis, or "".
func (s *section) param(c *config, axis int) string {
	if axis < 0 || c.levels[axis] < 0 {
		return ""
	}
	return s.spec.Axes[axis].Values[c.levels[axis]]
}

// place returns a parameter's place among the axes, or -1 if the study lacks it.
func (s *section) place(name string) int {
	return slices.IndexFunc(s.spec.Axes, func(a sweep.Axis) bool { return a.Name == name })
}

// params returns a configuration's parameters.
func (s *section) params(c *config) sweep.Config {
	params := sweep.Config{}
	for i, axis := range s.spec.Axes {
		if c.levels[i] >= 0 {
			params[axis.Name] = s.param(c, i)
		}
	}
	return params
}

// method is "" in a study that has none.
func (s *section) method(c *config) string { return s.param(c, s.place(sweep.MethodParam)) }

func (s *section) style(c *config) chart.Style {
	return chart.Numbered(slices.Index(s.methods, s.method(c)))
}

// leaders returns each method's best configuration, in the study's order of methods.
func (s *section) leaders() []*config { return s.leadersAmong(func(*config) bool { return true }) }

func (s *section) leadersAmong(meets func(*config) bool) (leaders []*config) {
	for _, method := range s.methods {
		if c := s.best(func(c *config) bool { return s.method(c) == method && meets(c) }); c != nil {
			leaders = append(leaders, c)
		}
	}
	return leaders
}

// describe names a configuration by its method and its other swept parameters.
func (s *section) describe(c *config, except ...int) string {
	var parts []string
	for i, a := range s.spec.Axes {
		if len(a.Values) > 1 && c.levels[i] >= 0 && a.Name != sweep.MethodParam && !slices.Contains(except, i) {
			parts = append(parts, a.Name+" "+s.param(c, i))
		}
	}
	if s.method(c) == "" {
		return cmp.Or(strings.Join(parts, ", "), "the only configuration")
	} else if parts == nil {
		return s.method(c)
	}
	return s.method(c) + " (" + strings.Join(parts, ", ") + ")"
}

// through returns the configurations that differ from c only on the given axes.
func (s *section) through(c *config, axes ...int) (slice []*config) {
	for _, other := range s.configs {
		same := true
		for i, level := range other.levels {
			same = same && (level == c.levels[i] || slices.Contains(axes, i))
		}
		if same {
			slice = append(slice, other)
		}
	}
	return slice
}

// testedMetric is the sweep's metric, taken on test rows if it ranks on validation rows.
func testedMetric(spec *sweep.Spec) string {
	if spec.Command != nil { // whose program need not score test rows
		return spec.Metric
	}
	return strings.Replace(spec.Metric, "validation_", "test_", 1)
}

// best returns the highest-ranked configuration with a score that meets a condition, or nil.
func (s *section) best(meets func(*config) bool) *config {
	if i := slices.IndexFunc(s.configs, func(c *config) bool { return c.usable() && meets(c) }); i >= 0 {
		return s.configs[i]
	}
	return nil
}

func (s *section) scored() []*config {
	return slices.DeleteFunc(slices.Clone(s.configs), func(c *config) bool { return !c.usable() })
}

// better orders two scores by the sweep's goal, the better first.
func (s *section) better(a, b float64) int {
	if s.spec.Goal == sweep.Min {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(b, a)
}
