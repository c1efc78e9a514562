package report

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
)

func (s *section) methodAxis() chart.Axis {
	var levels []string
	for _, c := range s.leaders() {
		levels = append(levels, s.method(c))
	}
	return chart.Axis{Label: "method", Levels: levels}
}

func (s *section) drift() []figure {
	ch := &chart.Chart{X: s.methodAxis(), Y: chart.Axis{Label: "mean principal angle (degrees)"}}
	for i, c := range s.leaders() {
		ch.Add(chart.Series{Style: s.style(c).Marks(), Points: []chart.Point{point(float64(i), c.interval("principal_angle_deg"))}})
	}
	return []figure{{ch, "drift", "Drift of the first layer",
		"How far training turned the space that the first layer spans." + s.intervals("Bars") + s.bestOfEach()}}
}

func (s *section) conditionNumbers() []figure {
	ch := &chart.Chart{X: s.methodAxis(), Y: chart.Axis{Label: "condition number (ratio)", Log: true}}
	for i, c := range s.leaders() {
		raw, projected := typical(slices.Concat(c.detail.series["condition_raw"]...)), typical(slices.Concat(c.detail.series["condition_projected"]...))
		if !math.IsNaN(projected) {
			ch.Add(chart.Series{Style: chart.Plain(chart.Dotted), Points: []chart.Point{chart.At(float64(i), raw), chart.At(float64(i), projected)}})
		}
		ch.Add(chart.Series{Label: "standardised inputs", Style: chart.Crosses(), Points: []chart.Point{chart.At(float64(i), raw)}})
		ch.Add(chart.Series{Style: s.style(c).Marks(), Points: []chart.Point{chart.At(float64(i), projected)}})
	}
	return []figure{{ch, "conditioning", "Conditioning",
		"The largest eigenvalue over the smallest: of the inputs, and in colour after projecting them on r components. Medians over seeds." + s.bestOfEach()}}
}

func (s *section) noiseGain() []figure {
	ch := &chart.Chart{X: chart.Axis{Label: "layer", Whole: true}, Y: chart.Axis{Label: "noise gain (output over input)", Log: true}}
	for _, c := range s.leaders() {
		first := 1
		if mlp.TraitsOf(s.method(c)).Whitened {
			first = 0
		}
		along := func(column string) (points []chart.Point) {
			for layer, seeds := range c.detail.series[column] {
				points = append(points, chart.At(float64(first+layer), typical(seeds)))
			}
			return points
		}
		ch.Add(chart.Series{Label: s.method(c), Style: s.style(c), Points: along("noise_gain")})
		ch.Add(chart.Series{Style: s.style(c).Bare(chart.Dashed), Points: along("noise_bound")})
	}
	ch.Legend("bound", chart.Plain(chart.Dashed))
	return []figure{{ch, "noise-gain", "Noise gain by layer",
		"How much each trained layer has magnified input noise, under the product of spectral norms that bounds it. Whitening is layer 0. " +
			"Medians over seeds." + s.bestOfEach()}}
}
