package views

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// theoryOf names the column with each error's limit in theory.
var theoryOf = map[string]string{"risk": "risk_theory", "bias2": "bias2_theory", "variance_term": "variance_theory"}

// A figure has at most this many lines for one method.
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

	// The rest is for the caption, and holds for what has been drawn so far.
	hasTheory bool
	// clipped has the labels of the lines that go above the ceiling, and highest the most that they reach.
	clipped []string
	highest float64
	notes   string
}

// addLine draws simulation as marks and theory as a line, or joins the marks if there is no theory.
func (p *plot) addLine(label string, style chart.Style, configs report.Configs) {
	configs = slices.Clone(configs)
	slices.SortFunc(configs, func(a, b *report.Config) int { return cmp.Compare(p.position(a), p.position(b)) })

	var marks, theory, joined []chart.Point
	for _, c := range configs {
		mark := c.MeanAt(p.position(c), p.column)
		if mark.Y > p.ceiling {
			p.clip(label, mark.Y)
			mark.Y = math.NaN()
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

func (p *plot) clip(label string, value float64) {
	p.highest = max(p.highest, value)
	if !slices.Contains(p.clipped, label) {
		p.clipped = append(p.clipped, label)
	}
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

// addLines draws a line for each value of an axis, or just one if that is nil. The configurations have one method.
func (p *plot) addLines(configs report.Configs, by *report.Axis) {
	if len(configs) == 0 {
		return
	}
	if by == nil {
		p.addLine(configs[0].Method, chart.Numbered(0), configs)
		return
	}
	all := groupBy(configs, by)
	lines := spread(all, mostLines)
	if !by.Problem {
		lines = withLeaders(all, p.leaders(configs), mostLines)
	}
	for i, line := range lines {
		p.addLine(setting(line[0], by), chart.Numbered(i), line)
	}
	if len(lines) < len(all) {
		p.notes += fmt.Sprintf(" %d of the %d values of %s are drawn.", len(lines), len(all), by.Name)
	}
}

// leaders returns the configuration that ranks highest at each position.
func (p *plot) leaders(configs report.Configs) report.Configs {
	best := map[float64]*report.Config{}
	for _, c := range configs {
		if rival := best[p.position(c)]; rival == nil || c.Rank < rival.Rank {
			best[p.position(c)] = c
		}
	}
	return slices.Collect(maps.Values(best))
}

// figure puts the plot's own caption before a note.
func (p *plot) figure(name, title, note string) report.Figure {
	caption := "Points are means over seeds."
	if p.hasTheory {
		caption = "Points are simulated means, and solid lines the limit as rows and features grow."
	}
	caption += report.IntervalsNote(p.section, "Bars")
	if p.clipped != nil {
		verb := "goes"
		if len(p.clipped) > 1 {
			verb = "go"
		}
		caption += fmt.Sprintf(" Here %s %s above the plot, as far as %s; the tables have those values.",
			strings.Join(p.clipped, " and "), verb, report.Number(p.highest))
	}
	topic := report.TopicParameters
	if p.column == "bias2" || p.column == "variance_term" {
		topic = report.TopicBiasVariance
	}
	return report.Figure{Chart: p.Chart, Name: name, Title: title, Caption: caption + p.notes + note, Topic: topic}
}
