package views

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// theoryOf names the column with each error's limit in theory.
var theoryOf = map[string]string{"risk": "risk_theory", "bias2": "bias2_theory", "variance_term": "variance_theory"}

// A figure has at most this many lines for pcr.
const mostLines = 6

// plot draws one column's simulated means, and its limit in theory.
type plot struct {
	*chart.Chart
	section *report.Section
	column  string
	// theoryColumn is "" if no theory is to be drawn.
	theoryColumn string
	position     func(*report.Config) float64
	// Values above the ceiling are left out.
	ceiling float64

	hasTheory, clipped bool // so far, for the caption
}

// addLine draws simulation as marks and theory as a line, or joins the marks if there is no theory.
func (p *plot) addLine(label string, style chart.Style, configs report.Configs) {
	configs = slices.Clone(configs)
	slices.SortFunc(configs, func(a, b *report.Config) int { return cmp.Compare(p.position(a), p.position(b)) })

	var marks, theory, joined []chart.Point
	for _, c := range configs {
		mark := c.MeanAt(p.position(c), p.column)
		if mark.Y > p.ceiling {
			mark.Y = math.NaN()
			p.clipped = true
		}
		mark.High = min(mark.High, p.ceiling)
		marks = append(marks, mark)
		joined = append(joined, chart.At(mark.X, mark.Y))

		limit := c.Mean(p.theoryColumn)
		if limit > p.ceiling {
			limit = math.NaN()
		}
		theory = append(theory, chart.At(mark.X, limit))
	}

	if slices.ContainsFunc(theory, func(at chart.Point) bool { return !math.IsNaN(at.Y) }) {
		p.hasTheory = true
		p.addWithGaps(style.Bare(chart.Solid), theory)
	} else {
		p.addWithGaps(style.Bare(chart.Faint), joined)
	}
	p.Add(chart.Series{Label: label, Style: style.Marks(), Points: marks})
}

// addWithGaps breaks a line at each missing value, where the chart would bridge it.
func (p *plot) addWithGaps(style chart.Style, points []chart.Point) {
	start := 0
	for end := 0; end <= len(points); end++ {
		if end < len(points) && !math.IsNaN(points[end].Y) {
			continue
		}
		if end-start > 1 {
			p.Add(chart.Series{Style: style, Points: points[start:end]})
		}
		start = end + 1
	}
}

// addPCRLines draws a line for each value of an axis, or just one if that is nil.
func (p *plot) addPCRLines(configs report.Configs, by *report.Axis) {
	if by == nil {
		p.addLine(pcr.PCR, chart.Numbered(0), configs)
		return
	}
	for i, line := range spread(groupBy(configs, by), mostLines) {
		p.addLine(setting(line[0], by), chart.Numbered(i), line)
	}
}

// figure puts the plot's own caption before a note.
func (p *plot) figure(name, title, note string) report.Figure {
	caption := "Points are means over seeds."
	if p.hasTheory {
		caption = "Points are simulated means, and solid lines the limit as rows and features grow."
	}
	caption += report.IntervalsNote(p.section, "Bars")
	if p.clipped {
		caption += " direct goes above the plot; the tables have those values."
	}
	topic := report.TopicParameters
	if p.column == "bias2" || p.column == "variance_term" {
		topic = report.TopicBiasVariance
	}
	return report.Figure{Chart: p.Chart, Name: name, Title: title, Caption: caption + note, Topic: topic}
}
