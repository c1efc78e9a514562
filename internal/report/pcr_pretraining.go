package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// pretraining shows the risk by the problem's axis and the pre-training rows, and slices of that.
func (p panel) pretraining() []figure {
	own := p.of(pcr.PCR, p.configs)
	if p.pretrain < 0 || len(own) == 0 {
		return nil
	}
	var held string
	if p.width >= 0 {
		own = slices.MinFunc(p.grouped(own, p.width), func(a, b []*config) int { return cmp.Compare(meanRisk(a), meanRisk(b)) })
		held = " At " + p.where(own[0], p.width) + ", whose mean risk is lowest."
	}
	held += " Pre-training 0 takes the components from the training rows."

	amounts, amountOf := p.ordered(p.pretrain)
	byRows := p.plot(chart.Axis{Label: p.label(p.pretrain), Levels: amounts}, func(c *config) float64 { return float64(amountOf[c.levels[p.pretrain]]) }, "risk")
	byRows.measured, byRows.Y.Log = true, true
	for i, line := range p.lines(own, p.across) {
		byRows.line(p.pcrLabel(line[0], p.across), chart.Numbered(i), line)
	}
	figures := []figure{{byRows.Chart, "risk-by-pretrain", "Risk against pre-training", byRows.caption(p.section) + held}}
	if p.across < 0 {
		return figures
	}

	x, place := p.logAxis(p.across)
	byProblem := p.plot(x, place, "risk")
	byProblem.measured, byProblem.Y.Log = true, true
	for i, line := range p.lines(own, p.pretrain) {
		byProblem.line(p.where(line[0], p.pretrain), chart.Numbered(i), line)
	}
	figures = append(figures, figure{byProblem.Chart, "pretraining-slices", "Risk against " + p.acrossName() + ", by pre-training", byProblem.caption(p.section) + held})

	heat := p.heat(own, p.across, p.pretrain, "risk", "risk", sweep.Min)
	if heat == nil {
		return figures
	}
	return slices.Insert(figures, 0, figure{heat, "pretraining-heat-map", "Risk by " + p.acrossName() + " and pre-training", "Means over seeds. Darker is better." + held})
}

func meanRisk(configs []*config) float64 {
	var m mean
	for _, c := range configs {
		m.add(c.interval("risk").Mean)
	}
	return m.value()
}

// pretrainingFinding sets the most pre-training beside the least, with each at its best number of components.
func (s *section) pretrainingFinding(problems [][]*config) string {
	axis := s.axis(pcr.Pretrain)
	var ratios []float64
	var least, most *config
	for _, ranked := range problems {
		if own := s.of(pcr.PCR, ranked); axis >= 0 {
			if amounts := s.grouped(own, axis); len(amounts) == len(s.spec.Axes[axis].Values) {
				least, most = amounts[0][0], amounts[len(amounts)-1][0]
				ratios = append(ratios, most.interval("risk").Mean/least.interval("risk").Mean)
			}
		}
	}
	if ratios == nil {
		return ""
	}
	return fmt.Sprintf(" Going from %s to %s multiplies the mean risk of pcr by %s, depending on the setting.",
		s.where(least, axis), s.shortParam(most, axis), span(slices.Min(ratios), slices.Max(ratios)))
}
