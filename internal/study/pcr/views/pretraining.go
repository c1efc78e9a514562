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

// byPretraining shows the risk by the problem's axis and the pre-training rows, and slices of that.
func (p panel) byPretraining() []report.Figure {
	configs := p.configs.OfMethod(pcr.PCR)
	if p.pretrain == nil || len(configs) == 0 {
		return nil
	}
	var note string
	if p.width != nil {
		configs = slices.MinFunc(groupBy(configs, p.width), func(a, b report.Configs) int { return cmp.Compare(meanRisk(a), meanRisk(b)) })
		note = " At " + setting(configs[0], p.width) + ", whose mean risk is lowest."
	}
	note += " Pre-training 0 takes the components from the training rows."

	amounts := chart.Axis{Label: p.pretrain.Title, Levels: p.pretrain.Ticks}
	byAmount := p.simulatedRisk(amounts, func(c *report.Config) float64 { return float64(p.pretrain.Tick(c)) })
	byAmount.addPCRLines(configs, p.across)
	figures := []report.Figure{byAmount.figure("risk-by-pretrain", "Risk against pre-training", note)}
	if p.across == nil {
		return figures
	}

	byProblem := p.simulatedRisk(p.acrossChartAxis(), p.across.Position)
	byProblem.addPCRLines(configs, p.pretrain)
	figures = append(figures, byProblem.figure("pretraining-slices", "Risk against "+p.acrossName()+", by pre-training", note))

	heat := report.HeatMap{Across: p.across, Up: p.pretrain, Column: "risk", Legend: "risk", Goal: sweep.Min}.Draw(configs)
	if heat == nil {
		return figures
	}
	return slices.Insert(figures, 0, report.Figure{
		Chart:   heat,
		Name:    "pretraining-heat-map",
		Title:   "Risk by " + p.acrossName() + " and pre-training",
		Topic:   report.TopicParameters,
		Caption: "Means over seeds. Darker is better." + note,
	})
}

// simulatedRisk returns a plot of the risk without its theory.
func (p panel) simulatedRisk(x chart.Axis, position func(*report.Config) float64) *plot {
	plot := p.newPlot(x, position, "risk")
	plot.theoryColumn = ""
	plot.Y.Log = true
	return plot
}

func meanRisk(configs report.Configs) float64 {
	var risk view.Mean
	for _, c := range configs {
		risk.Add(c.Mean("risk"))
	}
	return risk.Value()
}
