package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

func pcrParts(p *parts) {
	p.means = []string{"r", "risk", "test_mse", "bias2", "variance_term", "risk_theory", "bias2_theory", "variance_theory"}
	p.trainRows, p.load, p.unit = "n", loader.spectra, errorWords
	p.finding, p.caveats, p.overview, p.figures = (*section).pcrFinding, (*Report).pcrCaveats, (*section).problemTable, (*section).pcrFigures
	p.before = []column{meanColumn("r", "r")}
	p.after = []column{meanColumn("bias²", "bias2"), meanColumn("variance term", "variance_term"), meanColumn("risk in theory", "risk_theory")}
}

func errorWords(column string) string {
	return cmp.Or(map[string]string{"bias2": "bias²", "variance_term": "variance"}[column], words(column))
}

// problemAxes returns the swept axes that set the problem.
func (s *section) problemAxes() []int {
	return slices.DeleteFunc(s.swept(), func(axis int) bool { return !s.spec.Axes[axis].Problem })
}

// grouped parts configurations by their values on some axes, rising. Each group keeps its order.
func (s *section) grouped(configs []*config, axes ...int) (groups [][]*config) {
	order := func(a, b *config) (c int) {
		for _, axis := range axes {
			c = cmp.Or(c, cmp.Compare(parse(s.param(a, axis)), parse(s.param(b, axis))), a.levels[axis]-b.levels[axis])
		}
		return c
	}
	for _, c := range slices.SortedStableFunc(slices.Values(configs), order) {
		if len(groups) == 0 || order(groups[len(groups)-1][0], c) != 0 {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], c)
	}
	return groups
}

// of keeps one method's configurations.
func (s *section) of(method string, configs []*config) []*config {
	return slices.DeleteFunc(slices.Clone(configs), func(c *config) bool { return s.method(c) != method })
}

func (s *section) shortParam(c *config, axis int) string {
	if s.isNumeric(axis) {
		return chart.Number(parse(s.param(c, axis)), 3)
	}
	return s.param(c, axis)
}

// where names a configuration's values on some axes.
func (s *section) where(c *config, axes ...int) string {
	var parts []string
	for _, axis := range axes {
		if c.levels[axis] >= 0 {
			parts = append(parts, s.spec.Axes[axis].Name+" "+s.shortParam(c, axis))
		}
	}
	return strings.Join(parts, ", ")
}

// pcrFinding compares within each problem, since a lower error on an easier problem is no win.
func (s *section) pcrFinding() string {
	axes := s.problemAxes()
	if len(axes) == 0 {
		return s.leaderFinding() + s.theoryFinding()
	}
	problems, metric := s.grouped(s.scored(), axes...), testedMetric(s.spec)
	score := func(c *config) float64 { return c.interval(metric).Mean }
	firsts, clearLeads := map[string]int{}, 0
	var hardest []*config // for direct
	for _, ranked := range problems {
		firsts[s.method(ranked[0])]++
		if own := s.of(pcr.PCR, ranked); len(own) > 0 && s.spec.Baseline == pcr.Direct && value(own[0].comparison, "corrected_ci_high") < 0 {
			clearLeads++
		}
		if direct := s.of(pcr.Direct, ranked); len(direct) > 0 && (hardest == nil || score(direct[0]) > score(s.of(pcr.Direct, hardest)[0])) {
			hardest = ranked
		}
	}
	var tally []string
	for _, method := range s.methods {
		if firsts[method] > 0 {
			tally = append(tally, fmt.Sprintf("%s in %d", method, firsts[method]))
		}
	}
	text := fmt.Sprintf("Each setting of %s is a problem of its own, so configurations are compared only within one.", strings.Join(s.problemNames(), " and "))
	if len(s.spec.Axis(pcr.Method).Values) > 1 {
		text += fmt.Sprintf(" Of the %d settings, the first in rank is %s.", len(problems), strings.Join(tally, ", "))
	}
	text += s.pretrainingFinding(problems)
	if hardest == nil {
		return text + s.theoryFinding()
	}
	direct := s.of(pcr.Direct, hardest)[0]
	text += fmt.Sprintf(" The %s of direct is highest at %s, with %s", words(metric), s.where(direct, axes...), number(score(direct)))
	if own := s.of(pcr.PCR, hardest); len(own) > 0 {
		text += fmt.Sprintf("; there %s has %s", s.describe(own[0], axes...), number(score(own[0])))
		if s.spec.Baseline == pcr.Direct && s.spec.Goal == sweep.Min && len(s.spec.Seeds) > 1 {
			text += fmt.Sprintf(". In %d of the settings the best pcr leads direct by an interval that excludes 0", clearLeads)
		}
	}
	return text + "." + s.theoryFinding()
}

func (s *section) theoryFinding() string {
	var gaps []float64
	for _, c := range s.of(pcr.PCR, s.scored()) {
		if gap := math.Abs(c.interval("risk").Mean/c.interval("risk_theory").Mean - 1); !math.IsNaN(gap) && !math.IsInf(gap, 0) {
			gaps = append(gaps, 100*gap)
		}
	}
	if gaps == nil {
		return ""
	}
	return fmt.Sprintf(" The simulated risk of pcr differs from its limit by %s%% at the median and %s%% at most.",
		chart.Number(typical(gaps), 2), chart.Number(slices.Max(gaps), 2))
}

func (r *Report) pcrCaveats() []string {
	spec := r.run.Spec
	caveats := r.plainCaveats()
	if slices.ContainsFunc(spec.Datasets, func(d sweep.Dataset) bool { return d.Drawn }) {
		caveats = append(caveats, "On generated data each seed is a fresh draw, and its risk is exact: the expected squared error on a new row, given the training rows. "+
			"At γ = 1 the risk of direct has no finite mean, so near there its averages and intervals are unsteady.")
	}
	if slices.ContainsFunc(spec.Datasets, func(d sweep.Dataset) bool { return !d.Drawn }) {
		text := "Real data has no known risk, only measured error. Its random splits overlap, so leads rest on Nadeau and Bengio's corrected interval."
		if spec.Split.Fixed {
			text = "Real data has no known risk, only measured error. All seeds share one split and differ only in the columns that gamma draws, so a lead holds for this split alone."
		}
		caveats = append(caveats, text)
	}
	return caveats
}

// problemTable sets the methods side by side on each problem.
func (s *section) problemTable() grid {
	const most = 100
	axes, metric := s.problemAxes(), testedMetric(s.spec)
	problems, methods := s.grouped(s.scored(), axes...), s.spec.Axis(pcr.Method).Values
	g := grid{Head: s.problemNames(), Caption: "The mean " + words(metric) + " over seeds of each method's best configuration."}
	g.Head = append(append(g.Head, "first in rank"), methods...)
	if len(problems) > most {
		g.Caption += fmt.Sprintf(" These are the first %d of %d settings.", most, len(problems))
	}
	for _, ranked := range problems[:min(most, len(problems))] {
		var row []string
		for _, axis := range axes {
			row = append(row, s.shortParam(ranked[0], axis))
		}
		row = append(row, s.describe(ranked[0], axes...))
		for _, method := range methods {
			if row = append(row, "–"); len(s.of(method, ranked)) > 0 {
				row[len(row)-1] = precise(s.of(method, ranked)[0].interval(metric).Mean)
			}
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
