package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// A figure has this many lines for pcr, and a data set this many sets of figures.
const mostLines, mostPanels = 6, 4

// panel holds the configurations that differ in at most one parameter of the problem.
type panel struct {
	*section
	configs []*config
	// across is that parameter's axis, width the one that sets r, and pretrain its own. Each is -1 unless swept.
	across, width, pretrain int
	// score is the column that is drawn.
	score string
}

func (s *section) pcrFigures() (figures []figure) {
	p := panel{section: s, across: s.axis(pcr.Gamma), width: max(s.axis(pcr.Variance), s.axis(pcr.Components)), pretrain: s.axis(pcr.Pretrain), score: "risk"}
	if s.info.Data.Kind == sweep.Tabular {
		p.score = "test_mse"
	}
	others := s.problemAxes()
	if i := slices.IndexFunc(others, s.isNumeric); p.across < 0 && i >= 0 {
		p.across = others[i]
	}
	others = slices.DeleteFunc(others, func(axis int) bool { return axis == p.across })
	panels := s.grouped(s.scored(), others...)
	for i, configs := range spread(panels, mostPanels) {
		p.configs = configs
		for _, f := range slices.Concat(p.byProblem(), p.byComponents(), p.pretraining()) {
			if len(others) > 0 {
				f.name, f.title = fmt.Sprintf("%s-%d", f.name, i+1), f.title+" ("+s.where(configs[0], others...)+")"
			}
			if len(panels) > mostPanels {
				f.caption += fmt.Sprintf(" %d of %d settings have figures.", mostPanels, len(panels))
			}
			figures = append(figures, f)
		}
	}
	if figures = append(figures, s.lawFigure()...); s.spec.HasProblems() {
		return figures // overviews would compare across problems
	}
	return slices.Concat(figures, s.shares(), s.parallel())
}

// spread keeps some items evenly, with both ends.
func spread[T any](items []T, most int) (kept []T) {
	if len(items) <= most {
		return items
	}
	for i := range most {
		kept = append(kept, items[i*(len(items)-1)/(most-1)])
	}
	return kept
}

// lines parts configurations by an axis, which may be -1.
func (p panel) lines(configs []*config, axis int) [][]*config {
	if axis < 0 {
		return p.grouped(configs)
	}
	return spread(p.grouped(configs, axis), mostLines)
}

// leastPretrained returns pcr's configurations with the fewest pre-training rows, and says so.
func (p panel) leastPretrained() (configs []*config, caption string) {
	if configs = p.of(pcr.PCR, p.configs); p.pretrain < 0 || len(configs) == 0 {
		return configs, ""
	}
	configs = p.grouped(configs, p.pretrain)[0]
	return configs, " At " + p.where(configs[0], p.pretrain) + "."
}

// baselines adds direct and zero, and keeps the peak of direct from flattening all else.
func (p panel) baselines(f *plot) {
	var highest float64
	for _, c := range p.configs {
		if x := c.interval(f.column).Mean; p.method(c) != pcr.Direct && x > highest {
			highest = x
		}
	}
	direct := p.of(pcr.Direct, p.configs)
	var values []float64
	for _, c := range direct {
		values = append(values, c.interval(f.column).Mean)
	}
	if len(values) > 0 && highest > 0 {
		f.ceiling = 2.5 * max(highest, typical(values))
	} else if len(values) > 0 {
		f.ceiling = 10 * typical(values)
	}
	for _, side := range p.sidesOfPeak(f, direct) {
		f.line(pcr.Direct, chart.Crosses(), side)
	}
	if f.column != "variance_term" { // which is 0
		f.line(pcr.Zero, chart.Style{Colour: chart.Muted().Colour, Shape: chart.Numbered(3).Shape}, p.of(pcr.Zero, p.configs))
	}
}

// sidesOfPeak keeps a line from bridging γ = 1, where the variance of direct has no limit.
func (p panel) sidesOfPeak(f *plot, direct []*config) [][]*config {
	if p.across < 0 || p.across != p.axis(pcr.Gamma) || f.column == "bias2" {
		return [][]*config{direct}
	}
	sides := make([][]*config, 3)
	for _, c := range direct {
		side := 1 + cmp.Compare(f.place(c), 1)
		sides[side] = append(sides[side], c)
	}
	return sides
}

func (p panel) pcrLabel(c *config, axis int) string {
	if axis < 0 {
		return pcr.PCR
	}
	return p.where(c, axis)
}

func (p panel) acrossName() string {
	return strings.Replace(words(p.spec.Axes[p.across].Name), pcr.Gamma, "γ", 1)
}

// byProblem shows the error and its parts along the problem's axis.
func (p panel) byProblem() (figures []figure) {
	if p.across < 0 {
		return nil
	}
	x, place := p.logAxis(p.across)
	own, held := p.leastPretrained()
	for _, column := range []string{p.score, "bias2", "variance_term"} {
		f := p.plot(x, place, column)
		for i, line := range p.lines(own, p.width) {
			f.line(p.pcrLabel(line[0], p.width), chart.Numbered(i), line)
		}
		if p.baselines(f); p.spec.Axes[p.across].Name == pcr.Gamma && !f.Empty() && p.spansOne() {
			f.Vertical(1, chart.Plain(chart.Dotted))
		}
		figures = append(figures, figure{f.Chart, fileWord(column + "_by_" + p.spec.Axes[p.across].Name),
			capital(errorWords(column)) + " against " + p.acrossName(), f.caption(p.section) + held})
	}
	return figures
}

func (p panel) spansOne() bool {
	values, _ := p.ordered(p.across)
	return parse(values[0]) <= 1 && parse(values[len(values)-1]) >= 1
}

// logAxis makes a ratio logarithmic sooner than parameterAxis would.
func (p panel) logAxis(axis int) (chart.Axis, func(*config) float64) {
	x, place := p.parameterAxis(axis)
	values, _ := p.ordered(axis)
	x.Log = parse(values[0]) > 0 && parse(values[len(values)-1]) >= 8*parse(values[0])
	return x, place
}

func (p panel) byComponents() []figure {
	own, held := p.leastPretrained()
	if p.width < 0 || len(own) == 0 {
		return nil
	}
	f := p.plot(chart.Axis{Label: "components used (mean over seeds)", Whole: true}, func(c *config) float64 { return c.interval("r").Mean }, p.score)
	for i, line := range p.lines(own, p.across) {
		f.line(p.pcrLabel(line[0], p.across), chart.Numbered(i), line)
	}
	if p.across < 0 {
		p.baselines(f)
	}
	return []figure{{f.Chart, fileWord(p.score) + "-by-components", capital(errorWords(p.score)) + " against the number of components", f.caption(p.section) + held}}
}
