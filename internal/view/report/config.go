package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// Config holds what the tables say of one configuration. A missing number is NaN.
type Config struct {
	Section *Section
	ID      string
	Rank    int
	// Method is "" in a study that has none.
	Method string
	Seeds  view.SeedCounts
	// Scores has the sweep's metric at each seed's index.
	Scores []float64
	// Difference is from the baseline, with its corrected interval.
	Difference stats.Interval
	// These test the difference. Tables that the first release stored have only HolmP, which is of the plain test.
	CorrectedP, CorrectedHolmP, HolmP float64

	pareto, infeasible bool
	place              int   // among the section's configurations, in the grid's order
	levels             []int // on each of the section's axes
	means              map[string]stats.Interval
	testedScores       []float64 // like Scores, of the section's TestedMetric
}

var noInterval = stats.Interval{Mean: math.NaN(), Low: math.NaN(), High: math.NaN()}

// newConfig reads a row of the summary.
func newConfig(s *Section, row table.Record) *Config {
	c := &Config{
		Section: s,
		place:   len(s.Configs),
		ID:      strings.Clone(row.Text("config_id")),
		Rank:    row.Int("rank"),
		Seeds: view.SeedCounts{
			OK: row.Int("seeds_ok"), Diverged: row.Int("seeds_diverged"), Failed: row.Int("seeds_failed"), Stopped: row.Int("seeds_stopped"),
		},
		Scores:         view.NaNs(len(s.Spec.Seeds)),
		Difference:     noInterval,
		CorrectedP:     math.NaN(),
		CorrectedHolmP: math.NaN(),
		HolmP:          math.NaN(),
		means:          map[string]stats.Interval{},
		testedScores:   view.NaNs(len(s.Spec.Seeds)),
	}
	c.pareto = s.Spec.Others != nil && row.Cell(sweep.ParetoColumn) == true
	c.infeasible = s.Spec.Constraints != nil && row.Cell(sweep.FeasibleColumn) != true
	for _, axis := range s.Axes {
		c.levels = append(c.levels, axis.levels[row.Cell(axis.Column())])
	}
	if method := s.Axes.Named(sweep.MethodParam); method != nil {
		c.Method = method.Value(c)
	}
	return c
}

// ReadMeans keeps some columns' means from the configuration's row of the summary.
func (c *Config) ReadMeans(row table.Record, columns ...string) {
	for _, name := range columns {
		c.means[name] = view.MeanOf(row, name)
	}
}

// Interval returns a column's mean over seeds, with its limits.
func (c *Config) Interval(column string) stats.Interval {
	if interval, ok := c.means[column]; ok {
		return interval
	}
	return noInterval
}

// Mean returns a column's mean over seeds.
func (c *Config) Mean(column string) float64 { return c.Interval(column).Mean }

func (c *Config) hasScore() bool { return c.Seeds.OK > 0 }

// Complete reports whether no seed has diverged or failed.
func (c *Config) Complete() bool { return c.Seeds.Diverged+c.Seeds.Failed == 0 }

func (c *Config) methodIndex() int { return slices.Index(c.Section.Methods, c.Method) }

// Style is that of the configuration's method, in every figure.
func (c *Config) Style() chart.Style { return c.Section.styleOf(c.Method) }

// Trial returns the configuration's trial at a seed's index.
func (c *Config) Trial(seedIndex int) sweep.Trial {
	s := c.Section
	return s.Spec.TrialsOf(s.Info.Data, c.params(s.Axes))[seedIndex]
}

// params returns the configuration's method, and its values on some axes.
func (c *Config) params(axes Axes) sweep.Config {
	params := sweep.Config{}
	if c.Method != "" {
		params[sweep.MethodParam] = c.Method
	}
	for _, axis := range axes {
		if axis.AppliesTo(c) {
			params[axis.Name] = axis.Value(c)
		}
	}
	return params
}

func (c *Config) contender() view.Contender {
	s := c.Section
	return view.Contender{
		ID: c.ID, Params: c.params(s.Swept), Seeds: c.Seeds, Rank: c.Rank,
		Scores: c.Scores, Tested: c.testedScores, Mean: c.Mean(s.Spec.Metric), Infeasible: c.infeasible,
	}
}

// Describe names the configuration by its method and its other swept parameters.
func (c *Config) Describe(except ...*Axis) string {
	var names []string
	for _, axis := range except {
		names = append(names, axis.Name)
	}
	return view.Describe(c.Section.Spec, c.params(c.Section.Swept), names...)
}

// At returns a point that stands for the configuration.
func (c *Config) At(x, y float64) chart.Point {
	point := chart.At(x, y)
	point.Config = c.ID
	return point
}

// MeanAt returns a point with a column's mean and interval.
func (c *Config) MeanAt(x float64, column string) chart.Point {
	point := Point(x, c.Interval(column))
	point.Config = c.ID
	return point
}

// Curve returns a line in the configuration's style, whose points all stand for it.
func (c *Config) Curve(points []chart.Point) chart.Series {
	for i := range points {
		points[i].Config = c.ID
	}
	return chart.Series{Label: c.Method, Style: c.Style().Bare(chart.Solid), Points: points}
}

// Configs is a list of configurations. Its methods keep the order, and change nothing.
type Configs []*Config

// Where returns those that meet a condition.
func (configs Configs) Where(meets func(*Config) bool) (kept Configs) {
	for _, c := range configs {
		if meets(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// OfMethod returns one method's.
func (configs Configs) OfMethod(method string) Configs {
	return configs.Where(func(c *Config) bool { return c.Method == method })
}

// Scored returns those with a seed that is ok.
func (configs Configs) Scored() Configs { return configs.Where((*Config).hasScore) }

// Best returns the first with a seed that is ok, or nil.
func (configs Configs) Best() *Config {
	if i := slices.IndexFunc(configs, (*Config).hasScore); i >= 0 {
		return configs[i]
	}
	return nil
}

// Through returns those that differ from c only on the given axes. A parameter
// that only one of the two has is no difference, since it comes with a method or with another's value.
func (configs Configs) Through(c *Config, free ...*Axis) Configs {
	var held Axes
	for _, axis := range c.Section.Swept {
		if axis.AppliesTo(c) && !slices.Contains(free, axis) {
			held = append(held, axis)
		}
	}
	return configs.Where(func(other *Config) bool {
		for _, axis := range held {
			if axis.AppliesTo(other) && axis.Level(other) != axis.Level(c) {
				return false
			}
		}
		return true
	})
}

// Sample thins a ranking for a figure. It keeps the best and an even spread of
// the others that have a score. The best comes last, to be drawn on top.
func (configs Configs) Sample(most int) (kept Configs, caption string) {
	scored := configs.Scored()
	step := stride(len(scored), most)
	for i, c := range slices.Backward(scored) {
		if i%step == 0 {
			kept = append(kept, c)
		}
	}
	if len(kept) < len(scored) {
		caption = fmt.Sprintf(" %d of %d configurations are drawn, evenly by rank.", len(kept), len(scored))
	}
	return kept, caption
}
