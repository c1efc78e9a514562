package report

import (
	"fmt"
	"math"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// margin is by how much one configuration beats another on the seeds that both have. It is negative if it loses.
type margin struct {
	stats.Comparison
	metric string
}

// rankedMargin is on the sweep's metric.
func rankedMargin(c, other *Config) margin {
	metric := c.Section.Spec.Metric
	return newMargin(c.Section, metric, c.Mean(metric), c.Scores, other.Scores)
}

// testedMargin is on the section's TestedMetric.
func testedMargin(c, other *Config) margin {
	metric := c.Section.TestedMetric
	return newMargin(c.Section, metric, c.Mean(metric), c.testedScores, other.testedScores)
}

// newMargin takes two lists of scores by seed, and the mean of the first.
func newMargin(s *Section, metric string, mean float64, own, others []float64) margin {
	if s.Spec.Goal == sweep.Min {
		own, others = others, own
	}
	comparison := stats.Compare(own, others, s.rowRatio(metric))
	comparison.Corrected = view.BoundedDifference(metric, mean, comparison.Corrected)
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
