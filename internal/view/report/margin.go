package report

import (
	"fmt"
	"math"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// margin is by how much one configuration beats another on the seeds that both have. It is negative if it loses.
type margin struct {
	stats.Comparison
	metric string
}

// rankedMargin is on the sweep's metric.
func rankedMargin(c, other *Config) margin {
	return newMargin(c, c.Section.Spec.Metric, c.Scores, other.Scores)
}

// testedMargin is on the section's TestedMetric.
func testedMargin(c, other *Config) margin {
	return newMargin(c, c.Section.TestedMetric, c.testedScores, other.testedScores)
}

func newMargin(c *Config, metric string, own, others []float64) margin {
	if c.Section.Spec.Goal == sweep.Min {
		own, others = others, own
	}
	comparison := stats.Compare(own, others, c.Section.rowRatio(metric))
	comparison.Corrected = c.boundedDifference(metric, comparison.Corrected)
	return margin{comparison, metric}
}

// clear reports whether the corrected interval excludes 0.
func (m margin) clear() bool { return m.Corrected.Low > 0 || m.Corrected.High < 0 }

// words goes on from "it". The aside follows the margin's size.
func (m margin) words(other, aside string) string {
	if m.Pairs == 0 {
		return "shares no finished seed with " + other
	}
	size := m.Difference.Mean
	if Number(size) == "0" {
		return "is level with " + other + aside
	}
	text := "leads " + other
	if size < 0 {
		text = "trails " + other
	}
	if !math.IsInf(size, 0) { // the difference of two finite scores may overflow
		text += " by " + Amount(m.metric, math.Abs(size)) + aside
	}
	switch {
	case m.Pairs == 1:
		return text + ", but one seed cannot tell them apart"
	case m.clear():
		return text + fmt.Sprintf(", and the %d seeds can tell them apart", m.Pairs)
	}
	return text + fmt.Sprintf(", but the %d seeds cannot tell them apart", m.Pairs)
}
