package report

import (
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// widthAxis is the swept parameter that sets r, or -1.
func (s *section) widthAxis() int { return max(s.axis(mlp.Variance), s.axis(mlp.Components)) }

func (s *section) biasVariance() (figures []figure) {
	axis := s.widthAxis()
	if axis < 0 {
		return nil
	}
	for _, part := range []struct{ column, name, title, expected string }{
		{"brier_bias2", "bias", "bias²", "It includes label noise, and is expected to fall as r grows."},
		{"brier_variance", "variance", "variance", "How much predictions differ between seeds; it is expected to rise with r."},
	} {
		ch := &chart.Chart{X: chart.Axis{Label: "r (components, mean over seeds)", Whole: true}, Y: chart.Axis{Label: "Brier " + part.title + " (squared probability)"}}
		s.along(ch, axis, func(c *config) chart.Point { return chart.At(c.summary["r_mean"], value(c.biasVariance, part.column)) })
		figures = append(figures, figure{ch, part.name + "-by-r", capital(part.title) + " against r", part.expected + s.held(axis)})
	}
	return figures
}

func (s *section) heatMap() []figure {
	across, up := s.axis(mlp.Freeze), s.widthAxis()
	if across < 0 || up < 0 || s.spec.Scattered() {
		return nil
	}
	leader := s.best(func(c *config) bool { return c.levels[across] >= 0 })
	if leader == nil {
		return nil
	}
	ch := s.heat(s.through(leader, across, up), across, up, s.spec.Metric, withUnit(s.spec.Metric), s.spec.Goal)
	if ch == nil {
		return nil
	}
	return []figure{{ch, "heat-map", capital(words(s.spec.Metric)) + " by " + s.spec.Axes[up].Name + " and freeze",
		"Means over seeds for " + s.describe(leader, across, up) + ". Darker is better."}}
}

type cut struct {
	r     int
	label string
}

// cuts says where each threshold, or each fixed r, cuts the spectrum.
func (s *section) cuts() (cuts []cut) {
	d := pca.Decomposition{Values: s.spectrum.Values}
	for _, text := range s.spec.Axis(mlp.Variance).Values {
		r := d.Count(parse(text))
		cuts = append(cuts, cut{r, fmt.Sprintf("variance %s (r = %d)", chart.Number(parse(text), 4), r)})
	}
	for _, text := range s.spec.Axis(mlp.Components).Values {
		r := min(int(parse(text)), d.Rank())
		cuts = append(cuts, cut{r, fmt.Sprintf("r = %d", r)})
	}
	if slices.SortStableFunc(cuts, func(a, b cut) int { return a.r - b.r }); s.spec.Scattered() && len(cuts) > 2 {
		return []cut{cuts[0], cuts[len(cuts)-1]}
	}
	return cuts
}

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
