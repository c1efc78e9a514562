package views

import (
	"cmp"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// byPretraining shows the error by the problem's axis and the pre-training rows, and slices of that.
func (p panel) byPretraining() []report.Figure {
	configs := p.configs.OfMethod(pcr.PCR)
	if p.pretrain == nil || len(configs) == 0 {
		return nil
	}
	var note string
	if p.width != nil {
		configs = slices.MinFunc(groupBy(configs, p.width), func(a, b report.Configs) int { return cmp.Compare(meanOf(a, p.score), meanOf(b, p.score)) })
		note = " At " + setting(configs[0], p.width) + ", whose mean " + report.Words(p.score) + " is lowest."
	}
	note += " Pre-training 0 takes the components from the training rows."

	words := report.Capital(errorWords(p.score))
	amounts := chart.Axis{Label: p.pretrain.Title, Levels: p.pretrain.Ticks}
	byAmount := p.simulatedError(amounts, func(c *report.Config) float64 { return float64(p.pretrain.Tick(c)) })
	byAmount.addLines(configs, p.across)
	figures := []report.Figure{byAmount.figure(report.FileWord(p.score)+"-by-pretrain", words+" against pre-training", note)}
	if p.across == nil {
		return figures
	}

	byProblem := p.simulatedError(p.acrossChartAxis(), p.across.Position)
	byProblem.addLines(configs, p.pretrain)
	figures = append(figures, byProblem.figure("pretraining-slices", words+" against "+p.acrossName()+", by pre-training", note))

	heat := report.HeatMap{Across: p.across, Up: p.pretrain, Column: p.score, Legend: errorWords(p.score), Goal: sweep.Min}.Draw(configs)
	if heat == nil {
		return figures
	}
	return slices.Insert(figures, 0, report.Figure{
		Chart:   heat,
		Name:    "pretraining-heat-map",
		Title:   words + " by " + p.acrossName() + " and pre-training",
		Topic:   report.TopicParameters,
		Caption: "Means over seeds. Darker is better." + note,
	})
}

// simulatedError returns a plot of the error without its theory.
func (p panel) simulatedError(x chart.Axis, position func(*report.Config) float64) *plot {
	plot := p.newPlot(x, position, p.score)
	plot.theoryColumn = ""
	plot.Y.Log = true
	return plot
}

func meanOf(configs report.Configs, column string) float64 {
	var mean view.Mean
	for _, c := range configs {
		mean.Add(c.Mean(column))
	}
	return mean.Value()
}
