package report

import (
	"slices"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// HeatMapOf shows the sweep's metric over two swept parameters. It returns no figure unless a configuration with a score has both.
func HeatMapOf(s *Section, across, up *Axis) []Figure {
	if across == nil || up == nil || across == up {
		return nil
	}
	configs := s.Configs.Where(func(c *Config) bool { return c.hasScore() && across.AppliesTo(c) && up.AppliesTo(c) })
	if len(configs) == 0 {
		return nil
	}
	metric := s.Spec.Metric
	h := HeatMap{Across: across, Up: up, Column: metric, Legend: s.MetricLabel, Goal: s.Spec.Goal}
	var ch *chart.Chart
	var caption string
	if s.Spec.Scattered() {
		slices.SortStableFunc(configs, func(a, b *Config) int { return view.CompareScores(h.Goal, a.Mean(metric), b.Mean(metric)) })
		ch, caption = h.drawBinned(configs)
		caption = "Each cell has the best mean of the configurations in it that ran to the end, whatever their other parameters." + caption
	} else {
		ch, caption = h.drawHeld(configs)
	}
	if ch == nil || ch.Empty() {
		return nil
	}
	return []Figure{{
		Chart: ch, Name: "heat-map", Topic: TopicParameters,
		Title:   Capital(Words(metric)) + " by " + Words(up.Name) + " and " + Words(across.Name),
		Caption: caption + " Darker is better.",
	}}
}

// mainHeatMap is over the two most important parameters that some configuration has together.
func mainHeatMap(s *Section) []Figure {
	if len(s.Swept) < 2 || s.Spec.HasProblems() { // a map would compare across problems
		return nil
	}
	var axes Axes
	for _, part := range sharesOf(s) {
		if part.axis != nil {
			axes = append(axes, part.axis)
		}
	}
	for i, up := range axes {
		for _, across := range axes[:i] {
			if figures := HeatMapOf(s, across, up); figures != nil {
				return figures
			}
		}
	}
	return nil
}

// HeatMap shows a column's mean over two parameters, darker where it is better.
type HeatMap struct {
	Across, Up     *Axis
	Column, Legend string
	Goal           sweep.Goal
}

// Draw gives each cell to the first configuration in it. It returns nil if the parameters have too many values.
func (h HeatMap) Draw(configs Configs) *chart.Chart {
	return h.draw(configs, ownBins(h.Across), ownBins(h.Up))
}

// drawHeld holds the other parameters at the first of some ranked configurations.
func (h HeatMap) drawHeld(ranked Configs) (ch *chart.Chart, caption string) {
	best := ranked[0]
	caption = "Means over seeds."
	if len(best.Section.Swept) > 2 {
		caption = "Means over seeds, with other parameters held at the best configuration that has both: " + best.Describe() + "."
	}
	held := ranked.Through(best, h.Across, h.Up)
	ch = h.Draw(held)
	if ch != nil {
		return ch, caption
	}
	ch, note := h.drawBinned(held)
	return ch, caption + " Each cell has its first in rank." + note
}

func (h HeatMap) drawBinned(configs Configs) (ch *chart.Chart, note string) {
	across := binsOf(h.Across, mostBins)
	up := binsOf(h.Up, mostBins)
	if across.merged || up.merged {
		note = " A range is cut into bins, each labelled with its middle."
	}
	return h.draw(configs, across, up), note
}

func (h HeatMap) draw(configs Configs, across, up bins) *chart.Chart {
	const mostCells = 5000
	if len(up.labels)*len(across.labels) > mostCells {
		return nil
	}
	values := make([][]float64, len(up.labels))
	ids := make([][]string, len(up.labels))
	for y := range values {
		values[y] = view.NaNs(len(across.labels))
		ids[y] = make([]string, len(across.labels))
	}
	for _, c := range slices.Backward(configs) { // so that the first is written last
		if !h.Across.AppliesTo(c) || !h.Up.AppliesTo(c) {
			continue
		}
		x := across.of[h.Across.Level(c)]
		y := up.of[h.Up.Level(c)]
		values[y][x] = c.Mean(h.Column)
		ids[y][x] = c.ID
	}
	ch := &chart.Chart{
		X: chart.Axis{Label: h.Across.Title, Levels: across.labels},
		Y: chart.Axis{Label: h.Up.Title, Levels: up.labels},
	}
	ch.Legend(h.Legend+":", chart.Style{})
	ch.Heat(values, ids, h.Goal == sweep.Max)
	return ch
}
