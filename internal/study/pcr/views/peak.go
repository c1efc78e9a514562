package views

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// A figure reaches this many times as high as its ordinary values.
const headroom = 2.5

// peakFrom returns the error above which a configuration all but interpolates its
// training rows. Too few components cost no more than the label's variance, so
// an error far above that of the fewest, and above the usual one, is the peak's.
func (p panel) peakFrom() float64 {
	var errors []float64
	var simplest float64
	for _, problem := range groupBy(p.configs, problemAxes(p.section)...) {
		fewest := problem[0]
		for _, c := range problem {
			errors = append(errors, c.Mean(p.score))
			if c.Mean("r") < fewest.Mean("r") {
				fewest = c
			}
		}
		if fewest.Method != pcr.Direct && fewest.Method != pcr.Ridge { // which use every component
			simplest = max(simplest, fewest.Mean(p.score))
		}
	}
	return headroom * max(simplest, view.Median(errors))
}

func (p panel) atPeak(c *report.Config) bool { return c.Mean(p.score) > p.peak }

// ceiling keeps the peak from flattening all else in a figure of some column.
func (p panel) ceiling(column string) float64 {
	var direct []float64
	var highestOther float64
	for _, c := range p.configs {
		if c.Method == pcr.Direct {
			direct = append(direct, c.Mean(column))
		} else if !p.atPeak(c) && c.Mean(column) > highestOther {
			highestOther = c.Mean(column)
		}
	}
	// The median stands for direct away from its peak, unless half its values are there.
	usual := view.Median(direct)
	peaked := p.configs.OfMethod(pcr.Direct).Where(p.atPeak)
	switch {
	case len(direct) == 0 && highestOther == 0:
		return math.Inf(1)
	case highestOther == 0:
		return 4 * headroom * usual
	case 2*len(peaked) >= len(direct):
		return headroom * highestOther
	}
	return headroom * max(highestOther, usual)
}
