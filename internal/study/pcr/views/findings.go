package views

import (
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

// Finding compares within each problem, since a lower error on an easier problem is no win.
func (c content) Finding(s *report.Section) string {
	if len(problemAxes(s)) == 0 {
		return c.Plain.Finding(s) + theoryFinding(s)
	}
	all := problems(s)
	text := fmt.Sprintf("Each setting of %s is a problem of its own, so configurations are compared only within one.", strings.Join(s.Axes.ProblemNames(), " and "))
	return winnersFinding(s, all) + text + pretrainingFinding(s, all) + hardestFinding(s, all) + theoryFinding(s)
}

// winnersFinding counts the problems that each method wins. It is empty or ends with a space.
func winnersFinding(s *report.Section, problems []report.Configs) string {
	if s.Axes.Varying(pcr.Method) == nil {
		return ""
	}
	wins := map[string]int{}
	for _, ranked := range problems {
		wins[ranked[0].Method]++
	}
	var tally []string
	for _, method := range s.Methods {
		if wins[method] > 0 {
			tally = append(tally, fmt.Sprintf("%s in %d", method, wins[method]))
		}
	}
	return fmt.Sprintf("Of the %d settings of %s, the first in rank is %s. ", len(problems), strings.Join(s.Axes.ProblemNames(), " and "), strings.Join(tally, ", "))
}

// hardestFinding sets pcr beside direct on the problem where direct does worst.
func hardestFinding(s *report.Section, problems []report.Configs) string {
	metric := s.TestedMetric
	var worst, rival *report.Config // direct and the best pcr, on that problem
	clearLeads := 0
	for _, ranked := range problems {
		direct := ranked.OfMethod(pcr.Direct).Best()
		best := ranked.OfMethod(pcr.PCR).Best()
		if best != nil && best.Difference.High < 0 {
			clearLeads++
		}
		if direct != nil && (worst == nil || direct.Mean(metric) > worst.Mean(metric)) {
			worst = direct
			rival = best
		}
	}
	if worst == nil {
		return ""
	}
	axes := problemAxes(s)
	text := fmt.Sprintf(" The %s of direct is highest at %s, with %s", report.Words(metric), setting(worst, axes...), report.Number(worst.Mean(metric)))
	if rival == nil {
		return text + "."
	}
	text += fmt.Sprintf("; there %s has %s.", rival.Describe(axes...), report.Number(rival.Mean(metric)))
	if s.Spec.Baseline == pcr.Direct && s.Spec.Goal == sweep.Min && len(s.Spec.Seeds) > 1 {
		text += fmt.Sprintf(" In %d of the settings the best pcr leads direct by an interval that excludes 0.", clearLeads)
	}
	return text
}

// pretrainingFinding sets the most pre-training beside the least, with each at its best number of components.
func pretrainingFinding(s *report.Section, problems []report.Configs) string {
	pretrain := s.Axes.Varying(pcr.Pretrain)
	if pretrain == nil {
		return ""
	}
	var ratios []float64
	var least, most *report.Config
	for _, ranked := range problems {
		amounts := groupBy(ranked.OfMethod(pcr.PCR), pretrain)
		if len(amounts) != len(pretrain.Values) {
			continue
		}
		least = amounts[0][0]
		most = amounts[len(amounts)-1][0]
		ratios = append(ratios, most.Mean(s.TestedMetric)/least.Mean(s.TestedMetric))
	}
	if ratios == nil {
		return ""
	}
	return fmt.Sprintf(" Going from %s to %s multiplies the mean %s of pcr by %s, depending on the setting.",
		setting(least, pretrain), shortValue(most, pretrain), report.Words(s.TestedMetric), report.Span(slices.Min(ratios), slices.Max(ratios)))
}

func theoryFinding(s *report.Section) string {
	var percents []float64
	for _, c := range s.Configs.Scored().OfMethod(pcr.PCR) {
		gap := math.Abs(c.Mean("risk")/c.Mean("risk_theory") - 1)
		if !math.IsNaN(gap) && !math.IsInf(gap, 0) {
			percents = append(percents, 100*gap)
		}
	}
	if percents == nil {
		return ""
	}
	return fmt.Sprintf(" The simulated risk of pcr differs from its limit by %s%% at the median and %s%% at most.",
		chart.Number(view.Median(percents), 2), chart.Number(slices.Max(percents), 2))
}

func (c content) Caveats(r *report.Report) []string {
	caveats := c.Plain.Caveats(r)
	if slices.ContainsFunc(r.Spec.Datasets, func(d sweep.Dataset) bool { return d.Drawn }) {
		caveats = append(caveats, "On generated data each seed is a fresh draw, and its risk is exact: the expected squared error on a new row, given the training rows. "+
			"At γ = 1 the risk of direct has no finite mean, so near there its averages and intervals are unsteady.")
		if slices.Contains(r.Spec.Values(pcr.Method), pcr.KernelPCR) {
			caveats = append(caveats, fmt.Sprintf("The risk of kpcr is exact only over the label noise: it is a mean over %d fresh rows.", pcr.TestRows))
		}
	}
	if slices.ContainsFunc(r.Spec.Datasets, func(d sweep.Dataset) bool { return !d.Drawn }) {
		splits := "Its random splits overlap, so leads rest on Nadeau and Bengio's corrected interval."
		if r.Spec.Split.Fixed {
			splits = "All seeds share one split and differ only in the rows and columns that they draw from it, so a lead holds for this split alone."
		}
		caveats = append(caveats, "Real data has no known risk, only measured error. "+splits)
	}
	return caveats
}

// Overview sets the methods side by side on each problem.
func (content) Overview(s *report.Section) report.Grid {
	const most = 100
	axes := problemAxes(s)
	methods := s.Spec.Axis(pcr.Method).Values
	g := report.Grid{
		Head:    slices.Concat(s.Axes.ProblemNames(), []string{"first in rank"}, methods),
		Caption: "The mean " + report.Words(s.TestedMetric) + " over seeds of each method's best configuration.",
	}
	shown := problems(s)
	if len(shown) > most {
		g.Caption += fmt.Sprintf(" These are the first %d of %d settings.", most, len(shown))
		shown = shown[:most]
	}
	for _, ranked := range shown {
		var row []string
		for _, axis := range axes {
			row = append(row, shortValue(ranked[0], axis))
		}
		row = append(row, ranked[0].Describe(axes...))
		for _, method := range methods {
			cell := report.Missing
			if best := ranked.OfMethod(method).Best(); best != nil {
				cell = report.Precise(best.Mean(s.TestedMetric))
			}
			row = append(row, cell)
		}
		g.Rows = append(g.Rows, row)
	}
	return g
}
