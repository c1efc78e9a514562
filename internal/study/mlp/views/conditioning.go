package views

import (
	"context"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

var conditioningTable = view.Table{Name: "conditioning", Columns: conditioningColumns, NewBuilder: view.EachConfig(conditioningRows), Long: true}

var conditioningResults = []table.Column{
	table.Float.Column("condition_raw", "The training rows' largest eigenvalue over their smallest positive one"),
	table.Float.Column("condition_projected", "The same ratio after projecting the rows on the components. Null for a random first layer"),
	table.Float.Column("first_norm_start", "The first layer's spectral norm before training"),
	table.Float.Column("first_norm_end", "The first layer's spectral norm after training"),
	table.Float.Column("snr_gain", "The ratio of signal to white noise after the untrained first layer, over that ratio before it"),
	table.Floats.Column("noise_gain", "For each trained layer, how much its output magnifies noise that is added to the inputs"),
	table.Floats.Column("noise_bound", "For each layer, the product of the spectral norms up to it, which bounds `noise_gain`"),
}

func conditioningColumns(s *view.Scope) []table.Column {
	return s.ResultColumns(conditioningResults)
}

func conditioningRows(s *view.Scope, c *view.Config, emit view.Sink) {
	cellsOf := s.ResultCells(c, conditioningResults)
	for _, t := range c.Trials {
		if t.OK() {
			emit(cellsOf(t))
		}
	}
}

// conditioning has the leaders' rows of the table, by layer.
type conditioning struct{ layers series }

func readConditioning(ctx context.Context, r *report.Reader) (conditioning, error) {
	layers := series{}
	err := r.EachOf(ctx, conditioningTable.Name, r.Leaders(), func(c *report.Config, row table.Record) {
		for _, column := range []string{"condition_raw", "condition_projected"} {
			layers.add(c, column, 0, row.Number(column))
		}
		for _, column := range []string{"noise_gain", "noise_bound"} {
			for layer, x := range row.Floats(column) {
				layers.add(c, column, layer, x)
			}
		}
	})
	return conditioning{layers}, err
}

func (k conditioning) conditionFigure(s *report.Section) []report.Figure {
	ch := &chart.Chart{X: methodAxis(s), Y: chart.Axis{Label: "condition number (ratio)", Log: true}}
	for i, c := range s.Leaders {
		median := func(column string) chart.Point {
			return c.At(float64(i), view.Median(slices.Concat(k.layers.of(c, column)...)))
		}
		raw := median("condition_raw")
		projected := median("condition_projected")
		if !math.IsNaN(projected.Y) {
			ch.Add(chart.Series{Style: chart.Plain(chart.Dotted), Points: []chart.Point{raw, projected}})
		}
		ch.Add(chart.Series{Label: "standardised inputs", Style: chart.Crosses(), Points: []chart.Point{raw}})
		ch.Add(chart.Series{Style: c.Style().Marks(), Points: []chart.Point{projected}})
	}
	return []report.Figure{{
		Chart: ch, Name: "conditioning", Title: "Conditioning",
		Caption: "The largest eigenvalue over the smallest: of the inputs, and in colour after projecting them on r components. " +
			"Medians over seeds." + report.LeadersNote(s),
	}}
}

func (k conditioning) noiseGainFigure(s *report.Section) []report.Figure {
	ch := &chart.Chart{X: chart.Axis{Label: "layer", Whole: true}, Y: chart.Axis{Label: "noise gain (output over input)", Log: true}}
	for _, c := range s.Leaders {
		ch.Add(chart.Series{Label: c.Method, Style: c.Style(), Points: k.mediansByLayer(c, "noise_gain")})
		ch.Add(chart.Series{Style: c.Style().Bare(chart.Dashed), Points: k.mediansByLayer(c, "noise_bound")})
	}
	ch.Legend("bound", chart.Plain(chart.Dashed))
	return []report.Figure{{
		Chart: ch, Name: "noise-gain", Title: "Noise gain by layer",
		Caption: "How much each trained layer has magnified input noise, under the product of spectral norms that bounds it. Whitening is layer 0. " +
			"Medians over seeds." + report.LeadersNote(s),
	}}
}

func (k conditioning) mediansByLayer(c *report.Config, column string) (points []chart.Point) {
	first := 1
	if mlp.TraitsOf(c.Method).Whitened {
		first = 0
	}
	for layer, seeds := range k.layers.of(c, column) {
		points = append(points, c.At(float64(first+layer), view.Median(seeds)))
	}
	return points
}
