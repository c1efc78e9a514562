package report

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// mostBins is the number of bins where there are enough configurations to fill them.
const mostBins = 8

// bins puts a parameter's values into groups, which figures show as categories.
type bins struct {
	labels []string
	// of has each level's bin.
	of []int
	// merged is set unless each value has a bin to itself.
	merged bool
}

// ownBins gives each value its own bin.
func ownBins(a *Axis) bins { return bins{labels: a.Ticks, of: a.tickOf} }

// binsOf cuts a numeric range into equal parts, on the scale of its axis. Categories and short lists stay as they are.
func binsOf(a *Axis, count int) bins {
	if !a.Numeric() || (!a.continuous() && len(a.Values) <= count+count/2) {
		return ownBins(a)
	}
	b := bins{merged: true}
	for _, x := range a.numbers {
		bin := int(a.scale.shareOf(x) * float64(count))
		b.of = append(b.of, min(max(bin, 0), count-1))
	}
	var middles []float64
	for bin := range count {
		middles = append(middles, a.scale.at((float64(bin)+0.5)/float64(count)))
	}
	b.labels = distinctLabels(middles)
	return b
}

// distinctLabels uses the fewest digits that tell some rising numbers apart.
func distinctLabels(numbers []float64) (labels []string) {
	for digits := 2; digits <= 8; digits++ {
		labels = nil
		for _, x := range numbers {
			labels = append(labels, chart.Number(x, digits))
		}
		if len(slices.Compact(slices.Clone(labels))) == len(numbers) {
			break
		}
	}
	return labels
}
