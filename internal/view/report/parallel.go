package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// Values stand at heights from 0 to 1. A parameter that does not apply stands below them.
const absentHeight = -0.14

// quarters are the heights at which a continuous scale has its labels.
var quarters = []float64{0, 0.25, 0.5, 0.75, 1}

// ParallelCoordinates draws each configuration as a line across the swept parameters and the metric.
func ParallelCoordinates(s *Section) []Figure {
	configs, sampleNote := s.Configs.Sample(300)
	if len(s.Swept) < 2 || len(configs) == 0 {
		return nil
	}
	metric := s.Spec.Metric
	byScore := func(a, b *Config) int { return cmp.Compare(a.Mean(metric), b.Mean(metric)) }
	low := slices.MinFunc(configs, byScore).Mean(metric)
	span := slices.MaxFunc(configs, byScore).Mean(metric) - low
	if math.IsInf(span, 0) {
		return nil
	}
	metricX := float64(len(s.Swept))

	ch := &chart.Chart{AllLevels: true, Y: chart.Axis{Hidden: true}}
	for _, axis := range s.Swept {
		ch.X.Levels = append(ch.X.Levels, axis.Name)
	}
	ch.X.Levels = append(ch.X.Levels, metric)
	for _, c := range s.Leaders {
		if c.Method != "" {
			ch.Legend(c.Method, c.Style().Bare(chart.Solid))
		}
	}

	for _, c := range configs {
		end := c.At(metricX, (c.Mean(metric)-low)/max(span, 1e-12))
		series := chart.Series{Style: c.Style().Bare(chart.Faint), Points: append(parameterPoints(c), end)}
		if c.Rank == 1 {
			series.Style = chart.Plain(chart.Solid)
			series.Label = "first in rank"
		}
		ch.Add(series)
	}

	for i, axis := range s.Swept {
		drawScale(ch, float64(i), axis, configs)
	}
	ch.Vertical(metricX, chart.Plain(chart.Faint))
	for _, height := range quarters {
		ch.Note(metricX, height, Number(low+height*span))
	}
	return []Figure{{
		Chart: ch, Name: "parallel-coordinates", Title: "Parallel coordinates", Topic: TopicParallel,
		Caption: "A line for each configuration, ending at its mean over seeds." + sampleNote,
	}}
}

// heightOf spaces listed values evenly, and puts drawn ones on the scale that they were drawn on.
func heightOf(axis *Axis, c *Config) float64 {
	if !axis.continuous() {
		return tickHeight(axis, axis.Tick(c))
	}
	return axis.scale.shareOf(axis.Position(c))
}

func tickHeight(axis *Axis, tick int) float64 { return float64(tick) / float64(len(axis.Ticks)-1) }

func parameterPoints(c *Config) (points []chart.Point) {
	// Methods would hide each other where they share their values.
	offset := 0.009 * FromMiddle(c.methodIndex(), len(c.Section.Methods))
	for i, axis := range c.Section.Swept {
		height := absentHeight
		if axis.AppliesTo(c) {
			height = heightOf(axis, c)
		}
		points = append(points, c.At(float64(i), height+offset))
	}
	return points
}

func drawScale(ch *chart.Chart, x float64, axis *Axis, configs Configs) {
	const mostLabels = 10
	ch.Vertical(x, chart.Plain(chart.Faint))
	if axis.continuous() {
		for _, height := range quarters {
			ch.Note(x, height, Number(axis.scale.at(height)))
		}
	} else {
		for tick := 0; tick < len(axis.Ticks); tick += stride(len(axis.Ticks), mostLabels) {
			ch.Note(x, tickHeight(axis, tick), axis.Ticks[tick])
		}
	}
	if len(configs.Where(axis.AppliesTo)) < len(configs) {
		ch.Note(x, absentHeight, "n/a")
	}
}
