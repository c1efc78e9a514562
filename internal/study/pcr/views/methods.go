package views

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// byComponents shows one method's error by its number of components. A peak gets
// a logarithmic axis, and a second figure shows what lies below it.
func (p panel) byComponents(method string) []report.Figure {
	name := report.FileWord(p.score) + "-by-components"
	title := report.Capital(errorWords(p.score)) + " against the number of components"
	configs, note := p.onePretraining()
	if method == pcr.KernelPCR {
		name += "-of-kernel"
		title += " of the kernel"
		configs, note = p.bestKernel()
	}
	if p.width == nil || len(configs) == 0 {
		return nil
	}
	draw := func(ceiling float64, log bool) *plot {
		x := chart.Axis{Label: "components used (mean over seeds)", Whole: true}
		plot := p.newPlot(x, func(c *report.Config) float64 { return c.Mean("r") }, p.score)
		plot.ceiling = ceiling
		plot.Y.Log = plot.Y.Log || log
		p.addProblemLines(plot, configs)
		if p.across == nil && method == pcr.PCR {
			p.addBaselines(plot)
		}
		return plot
	}
	if !slices.ContainsFunc(configs, p.atPeak) {
		return []report.Figure{draw(p.ceiling(p.score), false).figure(name, title, note)}
	}
	return []report.Figure{
		draw(math.Inf(1), true).figure(name, title, note),
		draw(p.peak, true).figure(name+"-below-peak", title+", below the peak", note),
	}
}

// bestKernel returns kpcr's configurations with the kernel of one that ranks highest, and says so.
func (p panel) bestKernel() (configs report.Configs, note string) {
	configs = p.configs.OfMethod(pcr.KernelPCR)
	kernel := slices.DeleteFunc(slices.Clone(p.section.Swept), func(a *report.Axis) bool { return a.Name != pcr.KernelGamma && a.Name != pcr.Landmarks })
	if len(configs) == 0 || len(kernel) == 0 {
		return configs, ""
	}
	best := setting(configs[0], kernel...)
	return configs.Where(func(c *report.Config) bool { return setting(c, kernel...) == best }), " At " + best + "."
}

func (p panel) byPenalty() []report.Figure {
	penalty := p.section.Axes.Varying(pcr.Penalty)
	configs := p.configs.OfMethod(pcr.Ridge)
	if penalty == nil || len(configs) == 0 {
		return nil
	}
	plot := p.newPlot(chart.Axis{Label: penalty.Title, Log: true}, penalty.Position, p.score)
	// With hardly any penalty, ridge has the peak of direct.
	plot.Y.Log = plot.Y.Log || slices.ContainsFunc(configs, p.atPeak)
	p.addProblemLines(plot, configs)
	title := report.Capital(errorWords(p.score)) + " of ridge against its penalty"
	return []report.Figure{plot.figure(report.FileWord(p.score)+"-by-penalty", title, "")}
}
