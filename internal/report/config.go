package report

import (
	"math"

	"github.com/pcsweep/pcsweep/pcacore/stats"
)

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

func (c *config) interval(column string) stats.Interval {
	return stats.Interval{Mean: value(c.summary, column+"_mean"), Low: value(c.summary, column+"_ci_low"), High: value(c.summary, column+"_ci_high")}
}

func (c *config) usable() bool { return c.summary["seeds_ok"] > 0 }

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
