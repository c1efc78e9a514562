package views_test

import (
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

const file = `study: command
command: [train, "{x}"]
metric: validation_loss
seeds: 2
params: {x: [1, 2]}`

// reported gives a test loss always, and an accuracy only where x is 2.
func reported(t sweep.Trial) *trial.Result {
	loss := t.Params.Float("x") + float64(t.Seed)/10
	epochs := map[string][]float64{"validation_loss": {9, loss}, "test_loss": {9, 2 * loss}}
	if t.Params["x"] == "2" {
		epochs["accuracy"] = []float64{0.1, 0.5}
	}
	values := map[string]any{"train_seconds": 35 * t.Params.Float("x") * t.Params.Float("x"), "hardware": "a"}
	for name, list := range epochs {
		values[name] = list[len(list)-1]
	}
	return &trial.Result{Status: trial.OK, Values: values, Epochs: epochs}
}

func TestEveryReportedMetricHasColumns(t *testing.T) {
	summary := lab.New(t, file).SaveAll(reported).Table("summary")
	const want = "1 1.05 2.1 <nil>; 2 2.05 4.1 0.5"
	if got := summary.Show("rank", "validation_loss_mean", "test_loss_mean", "accuracy_mean"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestReportShowsTheLeadersMetrics(t *testing.T) {
	l := lab.New(t, file)
	l.Says("No trial has finished")
	l.SaveAll(reported)
	l.Says("x 1 ranks first, with a mean validation loss of 1.05", "Its test loss, which took no part in the choice, is 2.1.", `the command is ["train" "{x}"]`)
	// The second metric is the accuracy, which the leader lacks.
	l.HasFigures(sweep.NoData, "metric-1-by-epoch metric-3-by-epoch metric-by-x parameter-shares time-by-x pareto-front")
}

func TestTimesAreThoseOfTheCommonestHardware(t *testing.T) {
	l := lab.New(t, file).SaveAll(func(tr sweep.Trial) *trial.Result {
		result := reported(tr)
		if tr.Params["x"] == "2" && tr.Seed == 0 {
			result.Values["hardware"] = "b"
			result.Values["train_seconds"] = 9000.0
		}
		return result
	})
	r := l.Report()
	want := []string{"As x goes from 1 to 2, validation loss rises from 1.05 to 2.05 and running time rises from 35 s to 2 min 20 s."}
	if got := r.Effects(r.Sections()[0]); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	l.Says("Timed on a.")
}
