package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/pcsweep/pcsweep/internal/phrase"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

func (s *Section) front() Configs { return s.Configs.Where(func(c *Config) bool { return c.pareto }) }

func (s *Section) constraints() string {
	var texts []string
	for _, c := range s.Spec.Constraints {
		texts = append(texts, c.String())
	}
	return strings.Join(texts, " and ")
}

// frontFinding counts the configurations that are feasible, and those on the Pareto front.
func frontFinding(s *Section) (text string) {
	if s.Spec.Constraints != nil {
		feasible := s.Configs.Where(func(c *Config) bool { return !c.infeasible })
		text = fmt.Sprintf(" %d of %d configurations are feasible (%s), and the others rank behind them.", len(feasible), len(s.Configs), s.constraints())
	}
	if s.Spec.Others != nil {
		text += fmt.Sprintf(" The Pareto front has %s; the ranking is by %s alone.", phrase.Count(len(s.front()), "configuration"), Words(s.Spec.Metric))
	}
	return text
}

func frontTable(s *Section) Grid {
	metrics := append([]string{s.Spec.Metric}, s.Spec.FurtherMetrics()...)
	if s.TestedMetric != s.Spec.Metric {
		metrics = append(metrics, s.TestedMetric)
	}
	g := Grid{Head: []string{"configuration"}, Caption: "No feasible configuration is as good as one of these on every metric, and better on one. Figures are means over seeds."}
	for _, metric := range metrics {
		g.Head = append(g.Head, Words(metric))
	}
	for _, c := range s.front() {
		row := []string{c.Describe()}
		for _, metric := range metrics {
			row = append(row, Score(metric, c.Mean(metric)))
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}

// frontFigures sets the first metric against each of the others.
func frontFigures(s *Section) (figures []Figure) {
	const mostMarks = 2000
	behind, _ := s.Configs.Where(func(c *Config) bool { return !c.pareto }).Sample(mostMarks)
	for i, o := range s.Spec.Others {
		marks := func(label string, style chart.Style, configs Configs) chart.Series {
			series := chart.Series{Label: label, Style: style.Marks()}
			for _, c := range configs {
				if at := c.At(c.Mean(o.Metric), c.Mean(s.Spec.Metric)); !math.IsNaN(at.X + at.Y) {
					series.Points = append(series.Points, at)
				}
			}
			return series
		}
		ch := &chart.Chart{X: MetricAxis(Words(o.Metric), o.Metric), Y: s.MetricAxis()}
		ch.Add(marks("others", chart.Muted(), behind.Where(func(c *Config) bool { return !c.infeasible })))
		ch.Add(marks("infeasible", chart.Numbered(1), behind.Where(func(c *Config) bool { return c.infeasible })))
		ch.Add(marks("Pareto front", chart.Numbered(0), s.front()))
		figures = append(figures, Figure{
			Chart: ch, Name: fmt.Sprintf("pareto-%d", i+1), Title: "The Pareto front, by " + Words(o.Metric), Topic: TopicSearch,
			Caption: "Each mark is a configuration's mean over seeds.",
		})
	}
	return figures
}
