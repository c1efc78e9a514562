package views_test

import (
	"math"
	"slices"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/view/chart"
)

// height returns where a figure draws a configuration, from 0 at the bottom to 1 at the top, or NaN if it does not.
func height(figure chart.Data, config string) float64 {
	scale := func(y float64) float64 { return y }
	if figure.Y.Log {
		scale = math.Log
	}
	for _, mark := range figure.Marks {
		if i := slices.IndexFunc(mark.Points, func(p chart.Datum) bool { return p.Config == config }); i >= 0 {
			return (scale(mark.Points[i].Y) - scale(figure.Y.Low)) / (scale(figure.Y.High) - scale(figure.Y.Low))
		}
	}
	return math.NaN()
}

func TestAPeakLeavesTheFiguresReadable(t *testing.T) {
	l := lab.New(t, TextOf(t, "testdata/risk-peak.yaml")).TrainAll()
	r := l.Report()
	figures := map[string]chart.Data{}
	for _, f := range r.Figures(r.Sections()[0]) {
		figures[f.Name] = f.Chart.Data()
	}
	atGamma1 := map[any]string{}
	for _, row := range l.Table("summary") {
		if row.Cell("gamma") == 1.0 {
			atGamma1[row.Cell("components")] = row.Text("config_id")
		}
		if row.Int("rank") == 1 && math.IsNaN(height(figures["risk-by-gamma"], row.Text("config_id"))) {
			t.Errorf("the figure by gamma lacks the winner at gamma %v", row.Cell("gamma"))
		}
	}
	for _, c := range []struct {
		figure        string
		lower, higher int64 // components
	}{
		{"risk-by-components", 20, 90},
		{"risk-by-components", 99, 100},
		{"risk-by-components-below-peak", 20, 5},
		{"risk-by-gamma", 20, 5},
	} {
		const visible = 0.04
		gap := height(figures[c.figure], atGamma1[c.higher]) - height(figures[c.figure], atGamma1[c.lower])
		if !(gap > visible) {
			t.Errorf("%+v: the points are %.3f of the height apart", c, gap)
		}
	}
	l.Says("components 120 and direct go above the plot", "6 of the 9 values of components are drawn")
}
