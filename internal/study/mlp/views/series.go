package views

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/view/report"
)

// series holds the values of every seed at each step, which is an epoch or a layer.
type series map[seriesKey][][]float64

type seriesKey struct {
	config *report.Config
	column string
}

// add ignores a NaN, but still counts its step.
func (s series) add(c *report.Config, column string, step int, value float64) {
	steps := s.of(c, column)
	for len(steps) <= step {
		steps = append(steps, nil)
	}
	if !math.IsNaN(value) {
		steps[step] = append(steps[step], value)
	}
	s[seriesKey{c, column}] = steps
}

func (s series) of(c *report.Config, column string) [][]float64 { return s[seriesKey{c, column}] }
