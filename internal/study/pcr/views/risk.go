package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/chart"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// A data set has at most this many sets of figures.
const mostPanels = 4

// panel holds the configurations that differ in at most one parameter of the problem.
type panel struct {
	section *report.Section
	configs report.Configs
	// across is that parameter, and width the one that sets r. Each axis is nil unless it is swept.
	across, width, pretrain *report.Axis
	// score is the column that is drawn.
	score string
}

func riskFigures(s *report.Section) (figures []report.Figure) {
	p := panel{
		section:  s,
		across:   acrossAxis(s),
		width:    s.Axes.Varying(pcr.Components, pcr.Variance),
		pretrain: s.Axes.Varying(pcr.Pretrain),
		score:    "risk",
	}
	if s.Info.Data.Kind == sweep.Tabular {
		p.score = "test_mse"
	}
	others := slices.DeleteFunc(problemAxes(s), func(a *report.Axis) bool { return a == p.across })
	groups := groupBy(s.Configs.Scored(), others...)
	for i, configs := range spread(groups, mostPanels) {
		p.configs = configs
		for _, f := range slices.Concat(p.byProblem(), p.byComponents(), p.byPretraining()) {
			if len(others) > 0 {
				f.Name += fmt.Sprintf("-%d", i+1)
				f.Title += " (" + setting(configs[0], others...) + ")"
			}
			if len(groups) > mostPanels {
				f.Caption += fmt.Sprintf(" %d of %d settings have figures.", mostPanels, len(groups))
			}
			figures = append(figures, f)
		}
	}
	return figures
}

// acrossAxis chooses the problem's parameter that runs across the figures: γ, or else the first number.
func acrossAxis(s *report.Section) *report.Axis {
	if gamma := s.Axes.Varying(pcr.Gamma); gamma != nil {
		return gamma
	}
	for _, axis := range problemAxes(s) {
		if axis.Numeric() {
			return axis
		}
	}
	return nil
}

func (p panel) acrossName() string {
	return strings.Replace(report.Words(p.across.Name), pcr.Gamma, "γ", 1)
}

// acrossChartAxis is logarithmic sooner than other axes, since these parameters are ratios.
func (p panel) acrossChartAxis() chart.Axis {
	x := p.across.ChartAxis()
	low, high := p.across.Range()
	x.Log = low > 0 && high >= 8*low
	return x
}

func (p panel) newPlot(x chart.Axis, position func(*report.Config) float64, column string) *plot {
	y := errorAxis(column)
	// Latent risks span decades, once there are enough components.
	y.Log = p.section.Info.Data.Kind == pcr.Latent && column == p.score
	return &plot{
		Chart:        &chart.Chart{X: x, Y: y},
		section:      p.section,
		column:       column,
		theoryColumn: theoryOf[column],
		position:     position,
		ceiling:      math.Inf(1),
	}
}

// leastPretrained returns pcr's configurations with the fewest pre-training rows, and says so.
func (p panel) leastPretrained() (configs report.Configs, note string) {
	configs = p.configs.OfMethod(pcr.PCR)
	if p.pretrain == nil || len(configs) == 0 {
		return configs, ""
	}
	configs = groupBy(configs, p.pretrain)[0]
	return configs, " At " + setting(configs[0], p.pretrain) + "."
}

// byProblem shows the error and its parts along the problem's axis.
func (p panel) byProblem() (figures []report.Figure) {
	if p.across == nil {
		return nil
	}
	configs, note := p.leastPretrained()
	low, high := p.across.Range()
	crossesPeak := p.across.Name == pcr.Gamma && low <= 1 && high >= 1
	for _, column := range []string{p.score, "bias2", "variance_term"} {
		plot := p.newPlot(p.acrossChartAxis(), p.across.Position, column)
		plot.addPCRLines(configs, p.width)
		p.addBaselines(plot)
		if crossesPeak && !plot.Empty() {
			plot.Vertical(1, chart.Plain(chart.Dotted))
		}
		name := report.FileWord(column + "_by_" + p.across.Name)
		title := report.Capital(errorWords(column)) + " against " + p.acrossName()
		figures = append(figures, plot.figure(name, title, note))
	}
	return figures
}

func (p panel) byComponents() []report.Figure {
	configs, note := p.leastPretrained()
	if p.width == nil || len(configs) == 0 {
		return nil
	}
	x := chart.Axis{Label: "components used (mean over seeds)", Whole: true}
	plot := p.newPlot(x, func(c *report.Config) float64 { return c.Mean("r") }, p.score)
	plot.addPCRLines(configs, p.across)
	if p.across == nil {
		p.addBaselines(plot)
	}
	name := report.FileWord(p.score) + "-by-components"
	title := report.Capital(errorWords(p.score)) + " against the number of components"
	return []report.Figure{plot.figure(name, title, note)}
}

// addBaselines draws direct and zero.
func (p panel) addBaselines(plot *plot) {
	plot.ceiling = p.ceiling(plot.column)
	for _, side := range p.sidesOfPeak(plot) {
		plot.addLine(pcr.Direct, chart.Crosses(), side)
	}
	if plot.column != "variance_term" { // which is 0
		style := chart.Style{Colour: chart.Muted().Colour, Shape: chart.Numbered(3).Shape}
		plot.addLine(pcr.Zero, style, p.configs.OfMethod(pcr.Zero))
	}
}

// ceiling keeps the peak of direct from flattening all else.
func (p panel) ceiling(column string) float64 {
	var direct []float64
	var highestOther float64
	for _, c := range p.configs {
		if c.Method == pcr.Direct {
			direct = append(direct, c.Mean(column))
		} else if c.Mean(column) > highestOther {
			highestOther = c.Mean(column)
		}
	}
	switch {
	case len(direct) == 0:
		return math.Inf(1)
	case highestOther == 0:
		return 10 * view.Median(direct)
	}
	return 2.5 * max(highestOther, view.Median(direct))
}

// sidesOfPeak parts direct's configurations so that no line bridges γ = 1, where its variance has no limit.
func (p panel) sidesOfPeak(plot *plot) []report.Configs {
	direct := p.configs.OfMethod(pcr.Direct)
	if p.across == nil || p.across.Name != pcr.Gamma || plot.column == "bias2" {
		return []report.Configs{direct}
	}
	sides := make([]report.Configs, 3) // below, at and above
	for _, c := range direct {
		side := 1 + cmp.Compare(plot.position(c), 1)
		sides[side] = append(sides[side], c)
	}
	return sides
}
