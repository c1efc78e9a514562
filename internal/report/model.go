package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/analysis"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// record is a row whose cells are found by name.
type record struct {
	index map[string]int
	row   table.Row
}

func (r record) cell(column string) any {
	if i, ok := r.index[column]; ok {
		return r.row[i]
	}
	return nil
}

// number returns NaN for a null.
func (r record) number(column string) float64 {
	switch v := r.cell(column).(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	return math.NaN()
}

func (r record) text(column string) string {
	text, _ := r.cell(column).(string)
	return text
}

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

// config holds what the tables say of one configuration.
type config struct {
	id   string
	rank int
	// levels has the place of each parameter's value on its axis, or -1.
	levels []int
	// The rows of tables, of which only the columns in use are kept.
	summary, biasVariance, comparison, time map[string]float64
	// ranked and tested hold, at each seed's place, the metric and its value on test rows.
	ranked, tested []float64
	unfrozenAt     mean
	// detail is set for each method's best.
	detail *detail
	// explained is set for each method's best among those with explanations.
	explained *explained
}

// detail holds the values of every seed: by column, then by epoch or layer.
type detail struct {
	series map[string][][]float64
	// pcaSeconds has an entry for each trial that is ok, which is NaN unless it ran on the section's hardware.
	pcaSeconds map[string]float64
}

func (d *detail) add(column string, at int, value float64) {
	for len(d.series[column]) <= at {
		d.series[column] = append(d.series[column], nil)
	}
	if !math.IsNaN(value) {
		d.series[column][at] = append(d.series[column][at], value)
	}
}

// mean ignores NaN.
type mean struct{ sum, count float64 }

func (m *mean) add(x float64) {
	if !math.IsNaN(x) {
		m.sum, m.count = m.sum+x, m.count+1
	}
}

func (m *mean) value() float64 { return m.sum / m.count }

// value returns NaN for what a table does not have.
func value(row map[string]float64, column string) float64 {
	if x, ok := row[column]; ok {
		return x
	}
	return math.NaN()
}

func (c *config) interval(column string) stats.Interval {
	return stats.Interval{Mean: value(c.summary, column+"_mean"), Low: value(c.summary, column+"_ci_low"), High: value(c.summary, column+"_ci_high")}
}

func (c *config) usable() bool { return c.summary["seeds_ok"] > 0 }

func point(x float64, i stats.Interval) chart.Point {
	return chart.Point{X: x, Y: i.Mean, Low: i.Low, High: i.High}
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
func (s *section) leaders() (leaders []*config) {
	for _, method := range s.methods {
		if i := slices.IndexFunc(s.configs, func(c *config) bool { return s.method(c) == method && c.usable() }); i >= 0 {
			leaders = append(leaders, s.configs[i])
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

// words turns a column's name into prose.
func words(column string) string {
	return strings.ReplaceAll(strings.ReplaceAll(column, "_mse", "_MSE"), "_", " ")
}

// withUnit labels an axis of accuracy or loss.
func withUnit(column string) string {
	if strings.HasSuffix(column, "loss") {
		return words(column) + " (nats per row)"
	}
	return words(column) + " (share correct)"
}
