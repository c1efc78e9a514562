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
	axis  *Axis // nil for what is no parameter
}

// Shares shows how much of the metric's variation comes from each parameter.
func Shares(s *Section) []Figure {
	shares := sharesOf(s)
	if shares == nil {
		return nil
	}
	slices.Reverse(shares) // levels count from the bottom
	caption := "Each parameter's main effect, as a share of the sum of squares over all trials. It depends on the values that were swept."
	if s.Spec.Scattered() {
		caption = "Each parameter's main effect over its binned values, once the larger effects are taken out, and less what chance would give. " +
			"A score is " + firstCutNote(s.Spec) + ". This is a rough guide: it leaves out interactions, and depends on where the search went."
	} else {
		rest := 1.0
		for _, part := range shares {
			rest -= part.value
		}
		shares = slices.Insert(shares, 0, share{name: "interactions and chance", value: max(rest, 0)})
	}

	ch := &chart.Chart{X: chart.Axis{Label: "share of the variation in " + Words(s.Spec.Metric) + " (%)", Zero: true}}
	for i, bar := range shares {
		ch.Y.Levels = append(ch.Y.Levels, bar.name)
		ch.Bar(i, 100*bar.value, fmt.Sprintf("%.1f%%", 100*bar.value))
	}
	return []Figure{{Chart: ch, Name: "parameter-shares", Title: "What the variation comes from", Caption: caption, Topic: TopicParameters}}
}

// sharesOf returns the largest first, or nil if the scores are too few or all alike, or a search shows no more than chance.
func sharesOf(s *Section) (shares []share) {
	switch {
	case len(s.Swept) == 0:
		return nil
	case s.Spec.Scattered():
		shares = searchShares(s)
	default:
		shares = gridShares(s)
	}
	slices.SortStableFunc(shares, func(a, b share) int { return cmp.Compare(b.value, a.value) })
	if s.Spec.Scattered() && shares != nil && shares[0].value <= 0 {
		return nil
	}
	return shares
}

// gridShares splits the variation over all trials among the parameters and the seed.
func gridShares(s *Section) (shares []share) {
	for i, value := range stats.Shares(scoresAndFactors(s)) {
		if i < len(s.Swept) {
			shares = append(shares, share{name: s.Swept[i].Name, value: value, axis: s.Swept[i]})
		} else if len(s.Spec.Seeds) > 1 {
			shares = append(shares, share{name: "seed", value: value})
		}
	}
	return shares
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
