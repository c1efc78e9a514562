package report

import (
	"strings"

	"github.com/pcsweep/pcsweep/internal/report/chart"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

// curveColumns are the columns of the epochs table that are drawn.
var curveColumns = []string{"test_accuracy", "validation_accuracy", "test_loss", "validation_loss", "train_loss"}

func byEpoch(values [][]float64) (points []chart.Point) {
	for i, seeds := range values {
		if onCurve(i, len(values)) {
			points = append(points, point(float64(i+1), stats.MeanInterval(seeds)))
		}
	}
	return points
}

func (s *section) curves() (figures []figure) {
	for _, column := range curveColumns {
		isLoss := strings.HasSuffix(column, "loss")
		ch := &chart.Chart{X: chart.Axis{Label: "epoch", Whole: true}, Y: chart.Axis{Label: withUnit(column), Log: isLoss}}
		for _, c := range s.leaders() {
			ch.Add(chart.Series{Label: s.method(c), Style: s.style(c).Bare(chart.Solid), Points: byEpoch(c.detail.series[column])})
		}
		if ch.Empty() {
			continue
		}
		s.markUnfreezing(ch)
		if column == "test_accuracy" {
			ch.Horizontal(s.majority.value(), chart.Plain(chart.Dashed))
			ch.Legend("majority class", chart.Plain(chart.Dashed))
		}
		figures = append(figures, figure{ch, fileWord(column) + "-by-epoch", capital(words(column)) + " by epoch",
			strings.TrimSpace(s.intervals("Bands") + s.bestOfEach())})
	}
	return figures
}

// markUnfreezing uses a method's colour only where methods differ in the moment.
func (s *section) markUnfreezing(ch *chart.Chart) {
	moments := map[float64]int{}
	for _, c := range s.leaders() {
		moments[c.unfrozenAt.value()]++
	}
	for _, c := range s.leaders() {
		at, style := c.unfrozenAt.value(), s.style(c).Bare(chart.Dotted)
		if moments[at] > 1 {
			style = chart.Plain(chart.Dotted)
		}
		if at > 0 {
			ch.Vertical(at, style)
			ch.Legend("first layer unfrozen", chart.Plain(chart.Dotted))
		}
	}
}
