package report_test

import (
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// program submits a sweep of a program without data, whose results the test makes up.
func program(t testing.TB, rest string) *lab.Lab {
	return lab.New(t, "study: command\ncommand: [train, '{args}']\nmetric: accuracy\n"+rest)
}

// scored is the result of a program that got to some accuracy in two epochs.
func scored(accuracy float64) *trial.Result {
	return &trial.Result{
		Status: trial.OK,
		Values: map[string]any{"accuracy": accuracy, "train_seconds": 105.0},
		Epochs: map[string][]float64{"accuracy": {accuracy / 2, accuracy}},
	}
}

func failed(cause string) *trial.Result { return &trial.Result{Status: trial.Failed, Error: cause} }

// searched has a score that follows lr, and ignores the other parameters.
func searched(t testing.TB, search string) *lab.Lab {
	const params = "\nparams: {decay: {min: 0.0, max: 1}, lr: {min: 1e-4, max: 1, log: true}, opt: [sgd, adam], epochs: 9}"
	return program(t, "seeds: 2\nsearch: {algorithm: sobol, configurations: 64, mode: rounds"+search+"}"+params).Search(func(tr sweep.Trial) *trial.Result {
		return scored(0.5 + tr.Params.Float("lr")/4)
	})
}

func figureNamed(t *testing.T, r *report.Report, name string) report.Figure {
	t.Helper()
	for _, f := range r.Figures(r.Sections()[0]) {
		if f.Name == name {
			return f
		}
	}
	t.Fatalf("there is no figure %s", name)
	return report.Figure{}
}
