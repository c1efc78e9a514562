package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// figure is a chart with its words. The name is part of its file's.
type figure struct {
	*chart.Chart
	name, title, caption string
}

// figures returns a data set's figures, without those that have nothing to show.
func (s *section) figures() []figure {
	return slices.DeleteFunc(append(s.searchFigures(), s.parts.figures(s)...), func(f figure) bool { return f.Empty() })
}

// curveColumns are the columns of the epochs table that are drawn.
var curveColumns = []string{"test_accuracy", "validation_accuracy", "test_loss", "validation_loss", "train_loss"}

// bestOfEach says which configurations a figure shows, where there was a choice.
func (s *section) bestOfEach() string {
	if slices.ContainsFunc(s.leaders(), func(c *config) bool { return s.describe(c) != s.method(c) }) {
		return " Each method is shown at its best configuration."
	}
	return ""
}

func (s *section) intervals(shape string) string {
	if len(s.spec.Seeds) == 1 {
		return ""
	}
	return " " + shape + " are 95% intervals over seeds."
}

// byEpoch thins a long curve, keeping both ends.
func byEpoch(values [][]float64) (points []chart.Point) {
	const most = 100
	every := max(1, (len(values)+most-1)/most)
	for i, seeds := range values {
		if i%every == 0 || i == len(values)-1 {
			points = append(points, point(float64(i+1), stats.MeanInterval(seeds)))
		}
	}
	return points
}

func (s *section) curves() (figures []figure) {
	for _, column := range curveColumns {
		isLoss := strings.HasSuffix(column, "loss")
		ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: chart.Axis{Label: withUnit(column), Log: isLoss}}
		for _, c := range s.leaders() {
			ch.Add(chart.Series{Label: s.method(c), Style: s.style(c).Bare(chart.Solid), Points: byEpoch(c.detail.series[column])})
		}
		if ch.Empty() {
			continue
		}
		s.markUnfreezing(ch)
		if column == "test_accuracy" {
			ch.Horizontal(s.majority.value(), chart.Plain(chart.Dashed))
			ch.Legend("majority class", chart.Plain(chart.Dashed))
		}
		figures = append(figures, figure{ch, strings.ReplaceAll(column, "_", "-") + "-by-epoch", capital(words(column)) + " by epoch",
			strings.TrimSpace(s.intervals("Bands") + s.bestOfEach())})
	}
	return figures
}

// markUnfreezing uses a method's colour only where methods differ in the moment.
func (s *section) markUnfreezing(ch *chart.Chart) {
	moments := map[float64]int{}
	for _, c := range s.leaders() {
		moments[c.unfrozenAt.value()]++
	}
	for _, c := range s.leaders() {
		at, style := c.unfrozenAt.value(), s.style(c).Bare(chart.Dotted)
		if moments[at] > 1 {
			style = chart.Plain(chart.Dotted)
		}
		if at > 0 {
			ch.Vertical(at, style)
			ch.Legend("first layer unfrozen", chart.Plain(chart.Dotted))
		}
	}
}

func capital(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func (s *section) spectrumFigure() []figure {
	if s.spectrum == nil || len(s.spectrum.Values) == 0 {
		return nil
	}
	ch := &chart.Chart{X: chart.Axis{Label: "component", Whole: true}, Y: chart.Axis{Label: "eigenvalue (standardised variance)", Log: true}}
	values := s.spectrum.Values
	var points []chart.Point
	for i, value := range values {
		if i < 100 || i%(1+len(values)/200) == 0 || i == len(values)-1 {
			points = append(points, chart.At(float64(i+1), value))
		}
	}
	ch.Add(chart.Series{Style: chart.Plain(chart.Solid), Points: points})
	seed := s.spec.Split.SeedFor(s.spectrum.Trial.Seed)
	caption := fmt.Sprintf("The training rows of seed %d.", seed)
	if s.axis("noise") >= 0 {
		caption = fmt.Sprintf("The training rows of seed %d, at noise %s.", seed, s.spectrum.Trial.Params["noise"])
	}
	cuts := s.cuts()
	for i, cut := range cuts {
		style := chart.Plain(chart.Dotted)
		if len(cuts) <= 4 {
			style = chart.Plain([]chart.Line{chart.Dashed, chart.Dotted, chart.DashDotted, chart.Faint}[i])
			ch.Legend(cut.label, style)
		} else {
			ch.Legend(fmt.Sprintf("%d cuts, from %s to %s", len(cuts), cuts[0].label, cuts[len(cuts)-1].label), style)
		}
		ch.Vertical(float64(cut.r), style)
	}
	return []figure{{ch, "spectrum", "Spectrum, with each cut", caption}}
}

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

// typical is the median, which suits values that span decades.
func typical(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return stat.Quantile(0.5, stat.Empirical, slices.Sorted(slices.Values(values)), nil)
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
