package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
)

var theoryOf = map[string]string{"risk": "risk_theory", "bias2": "bias2_theory", "variance_term": "variance_theory"}

// plot is a figure of one column, whose lines leave out what is above a ceiling.
type plot struct {
	*chart.Chart
	column  string
	place   func(*config) float64
	ceiling float64
	// measured leaves the theory out.
	measured        bool
	theory, clipped bool
}

func (p panel) plot(x chart.Axis, place func(*config) float64, column string) *plot {
	// Latent risks span decades, once there are enough components.
	y := chart.Axis{Label: errorWords(column) + " (squared label units)", Log: p.info.Data.Kind == pcr.Latent && column == p.score}
	return &plot{Chart: &chart.Chart{X: x, Y: y}, column: column, place: place, ceiling: math.Inf(1)}
}

// line draws simulation as points and theory as a line, or joins the points if there is no theory.
func (f *plot) line(label string, style chart.Style, configs []*config) {
	var points, limits []chart.Point
	for _, c := range slices.SortedFunc(slices.Values(configs), func(a, b *config) int { return cmp.Compare(f.place(a), f.place(b)) }) {
		at := point(f.place(c), c.interval(f.column))
		if at.Y > f.ceiling {
			f.clipped, at.Y = true, math.NaN()
		}
		at.Low, at.High = max(at.Low, 0), min(at.High, f.ceiling)
		limit := chart.At(at.X, c.interval(theoryOf[f.column]).Mean)
		if limit.Y > f.ceiling {
			limit.Y = math.NaN()
		}
		points, limits = append(points, at), append(limits, limit)
	}
	line := style.Bare(chart.Solid)
	if !f.measured && slices.ContainsFunc(limits, func(at chart.Point) bool { return !math.IsNaN(at.Y) }) {
		f.theory = true
	} else {
		line = style.Bare(chart.Faint)
		for i, at := range points {
			limits[i].Y = at.Y
		}
	}
	for len(limits) > 0 {
		end := slices.IndexFunc(append(limits, chart.At(0, math.NaN())), func(at chart.Point) bool { return math.IsNaN(at.Y) })
		if end > 1 {
			f.Add(chart.Series{Style: line, Points: limits[:end]})
		}
		limits = limits[min(end+1, len(limits)):]
	}
	f.Add(chart.Series{Label: label, Style: style.Marks(), Points: points})
}

func (f *plot) caption(s *section) string {
	text := "Points are means over seeds."
	if f.theory {
		text = "Points are simulated means, and solid lines the limit as rows and features grow."
	}
	if text += s.intervals("Bars"); f.clipped {
		text += " direct goes above the plot; the tables have those values."
	}
	return text
}
