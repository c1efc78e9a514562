package views

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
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
	// peak is the score above which a configuration is at the peak.
	peak float64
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
		p.peak = p.peakFrom()
		for _, f := range slices.Concat(p.byProblem(), p.byComponents(pcr.PCR), p.byComponents(pcr.KernelPCR), p.byPenalty(), p.byPretraining()) {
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

// onePretraining returns pcr's configurations with the fewest pre-training rows, and says so.
// Where a shift runs across the figures it takes the most, since a shift needs some.
func (p panel) onePretraining() (configs report.Configs, note string) {
	configs = p.configs.OfMethod(pcr.PCR)
	if p.pretrain == nil || len(configs) == 0 {
		return configs, ""
	}
	amounts := groupBy(configs, p.pretrain)
	configs = amounts[0]
	if p.acrossShift() {
		configs = amounts[len(amounts)-1]
	}
	return configs, " At " + setting(configs[0], p.pretrain) + "."
}

func (p panel) acrossShift() bool { return p.across != nil && p.across.Name == pcr.Shift }

// addProblemLines draws a line for each value across. A method that a shift does not touch needs just one.
func (p panel) addProblemLines(plot *plot, configs report.Configs) {
	if p.acrossShift() && configs[0].Method != pcr.PCR {
		plot.addLines(groupBy(configs, p.across)[0], nil)
		return
	}
	plot.addLines(configs, p.across)
}

// byProblem shows the error and its parts along the problem's axis.
func (p panel) byProblem() (figures []report.Figure) {
	if p.across == nil {
		return nil
	}
	configs, note := p.onePretraining()
	low, high := p.across.Range()
	crossesPeak := p.across.Name == pcr.Gamma && low <= 1 && high >= 1
	for _, column := range []string{p.score, "bias2", "variance_term"} {
		plot := p.newPlot(p.acrossChartAxis(), p.across.Position, column)
		plot.ceiling = p.ceiling(column)
		if column == p.score && slices.ContainsFunc(configs, p.atPeak) {
			plot.Y.Log = true
		}
		plot.addLines(configs, p.width)
		p.addRivals(plot)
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

// addRivals draws ridge and kpcr, each with its best configuration at every position.
func (p panel) addRivals(plot *plot) {
	for i, method := range []string{pcr.Ridge, pcr.KernelPCR} {
		all := p.configs.OfMethod(method)
		best := plot.leaders(all)
		label := method
		if len(best) < len(all) {
			label = "best " + method
		}
		style := chart.Crosses()
		style.Shape = chart.Numbered(4 + i).Shape
		plot.addLine(label, style, best)
	}
}

// addBaselines draws direct and zero.
func (p panel) addBaselines(plot *plot) {
	for _, side := range p.sidesOfPeak(plot) {
		plot.addLine(pcr.Direct, chart.Crosses(), side)
	}
	if plot.column != "variance_term" { // which is 0
		style := chart.Style{Colour: chart.Muted().Colour, Shape: chart.Numbered(3).Shape}
		plot.addLine(pcr.Zero, style, p.configs.OfMethod(pcr.Zero))
	}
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
