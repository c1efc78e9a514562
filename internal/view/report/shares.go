package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

type share struct {
	name  string
	value float64
}

// Shares splits the variation of the metric over all trials among the parameters and the seed.
func Shares(s *Section) []Figure {
	if len(s.Swept) == 0 || s.Spec.Scattered() {
		return nil
	}
	var shares []share
	rest := 1.0
	for i, value := range stats.Shares(scoresAndFactors(s)) {
		rest -= value
		if i < len(s.Swept) {
			shares = append(shares, share{s.Swept[i].Name, value})
		} else if len(s.Spec.Seeds) > 1 {
			shares = append(shares, share{"seed", value})
		}
	}
	if shares == nil {
		return nil
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(a.value, b.value) })
	shares = slices.Insert(shares, 0, share{"interactions and chance", max(rest, 0)})

	ch := &chart.Chart{X: chart.Axis{Label: "share of the variation in " + Words(s.Spec.Metric) + " (%)", Zero: true}}
	for i, bar := range shares {
		ch.Y.Levels = append(ch.Y.Levels, bar.name)
		ch.Bar(i, 100*bar.value, fmt.Sprintf("%.1f%%", 100*bar.value))
	}
	return []Figure{{
		Chart: ch, Name: "parameter-shares", Title: "What the variation comes from",
		Caption: "Each parameter's main effect, as a share of the sum of squares over all trials. It depends on the values that were swept.",
	}}
}

// scoresAndFactors lists the trials that have a score. The factors are the swept parameters, and then the seed.
func scoresAndFactors(s *Section) (scores []float64, factors [][]int) {
	seedFactor := len(s.Swept)
	factors = make([][]int, seedFactor+1)
	for _, c := range s.Configs {
		for seedIndex, score := range c.Scores {
			if math.IsNaN(score) {
				continue
			}
			scores = append(scores, score)
			for i, axis := range s.Swept {
				factors[i] = append(factors[i], axis.Level(c))
			}
			factors[seedFactor] = append(factors[seedFactor], seedIndex)
		}
	}
	return scores, factors
}
