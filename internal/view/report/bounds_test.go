package report_test

import (
	"strings"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// spread has seeds so far apart that a t interval over two of them is many times as wide as an accuracy's range.
func spread(tr sweep.Trial) *trial.Result {
	if (tr.Seed+int64(tr.Params.Int("x")))%2 == 0 {
		return scored(1)
	}
	return scored(0.4 / tr.Params.Float("x"))
}

func TestFiguresKeepToTheMetricsRange(t *testing.T) {
	reports := []*report.Report{
		program(t, "seeds: 2\nparams: {x: [1, 2]}").SaveAll(spread).Report(),
		lab.New(t, lab.Toy+"seeds: 2\nparams: {epochs: 3, variance: [0.5, 1]}").TrainAll().Report(),
	}
	for _, r := range reports {
		var intervals int
		for _, f := range r.Figures(r.Sections()[0]) {
			data := f.Chart.Data()
			if !strings.Contains(data.Y.Label, "accuracy") {
				continue
			}
			if data.Y.Low < 0 || data.Y.High > 1 {
				t.Errorf("the axis of %s goes from %v to %v", f.Name, data.Y.Low, data.Y.High)
			}
			for _, mark := range data.Marks {
				for _, point := range mark.Points {
					if point.Low == nil {
						continue
					}
					intervals++
					if *point.Low < 0 || *point.High > 1 {
						t.Errorf("%s has an interval from %v to %v", f.Name, *point.Low, *point.High)
					}
				}
			}
		}
		if intervals == 0 {
			t.Error("no figure has an interval")
		}
	}
}

func TestWordsKeepToTheMetricsRange(t *testing.T) {
	l := program(t, "seeds: 2\nsearch: {algorithm: grid, confirm: 2, mode: rounds}\nparams: {x: [1, 2]}").Search(spread)
	l.Says("Its 95% interval is 0 to 1, and the corrected interval of its lead is -1 to 1.", "On 2 fresh seeds the winner's accuracy is 0.7 (95% interval 0 to 1)")
}

func TestTheRunBeforeKeepsToTheMetricsRange(t *testing.T) {
	l := program(t, "seeds: 2\nparams: {x: [1, 2]}").SaveAll(spread).Again().SaveAll(spread)
	// The cells are: the configuration, then the mean, interval and seeds before and now.
	l.Says("Since the run before", "x 1"+"0.7"+"0 to 1"+"2"+"0.7"+"0 to 1"+"2")
}

func TestAMetricInSecondsReadsAsATime(t *testing.T) {
	l := lab.New(t, "study: command\ncommand: [train, '{x}']\nmetric: fit_seconds\ngoal: min\nseeds: 1\nparams: {x: [105, 7500]}")
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		seconds := tr.Params.Float("x")
		return &trial.Result{Status: trial.OK, Values: map[string]any{"fit_seconds": seconds}, Epochs: map[string][]float64{"fit_seconds": {seconds}}}
	})
	l.Says("with a mean fit seconds of 1 min 45 s: it leads x 7500 by 2 h 3 min")
}

func TestScoresNearTheLargestFloatGiveNoInfinity(t *testing.T) {
	huge := func(tr sweep.Trial) *trial.Result { return scored(1.6e308 * tr.Params.Float("sign")) }
	for _, l := range []*lab.Lab{
		program(t, "seeds: 3\nparams: {sign: [-1, 1]}").SaveAll(huge),
		program(t, "seeds: 3\nsearch: {algorithm: tpe, configurations: 14, mode: rounds}\nparams: {sign: [-1, 1], x: {min: 0.0, max: 1}}").Search(huge),
	} {
		l.Says("1.6e308")
		if strings.Contains(l.Page(), "Inf") {
			t.Error(l.Text())
		}
	}
}
