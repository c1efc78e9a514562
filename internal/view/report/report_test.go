package report_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
)

func TestFindings(t *testing.T) {
	for gap, want := range map[float64]string{
		0.2:   "it leads pca-nn by 0.2, and the 10 seeds can tell them apart. Its 95% interval is 0.889 to 0.911, and the corrected interval of its lead is 0.",
		0.016: "it leads pca-nn by 0.016, but the 10 seeds cannot tell them apart.", // significant, were it not corrected
	} {
		l := lab.New(t, lab.Toy+"params: {epochs: 2, method: [pcsinit, pca-nn]}")
		for _, tr := range l.Trials {
			result := l.Train(tr)
			result.Values["test_accuracy"] = 0.7
			if tr.Params["method"] == "pcsinit" {
				result.Values["test_accuracy"] = 0.7 + gap + 0.02*float64(tr.Seed%2*2-1)*0.7
			}
			l.Save(tr, result)
		}
		l.Says("toy: pcsinit ranks first", want, "A winner picked on test rows is optimistic", "majority-class rate", l.Trials[0].Data)
	}
	lab.New(t, lab.Toy+"seeds: 1\nparams: {epochs: 2, variance: [0.5, 1]}").TrainAll().Says("There is one seed, so there are no intervals")
	lab.New(t, lab.Toy+"seeds: 2\nsplit: {validation: 0.2}\nparams: {epochs: 1}").TrainAll().Says("ranked by validation accuracy", "with a mean validation accuracy of",
		"Its test accuracy, which took no part in the choice, is", "On test rows it ")
}

func TestUnfinishedAndTroubledRuns(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 2\nparams: {epochs: 3, learning_rate: [1e30, 0.01, 100], freeze: [1, 2], variance: [0.9, 0.1]}")
	l.Says("No trial has finished", "covers 0 of 108 trials")
	l.Save(l.Trials[0], l.Train(l.Trials[0]))
	l.Save(l.Trials[1], &trial.Result{Status: trial.Failed, Error: "out of <luck>"})
	l.Says("No trial has finished", "1 trial diverged and 1 failed", "not finite after epoch", "out of <luck>")
	for i, tr := range l.Trials[2:] {
		l.Save(tr, l.Train(tr))
		if i%26 == 0 {
			l.Says("ranks first", fmt.Sprintf("covers %d of 108 trials", i+3))
		}
	}
	if len(l.Figures()) < 15 {
		t.Errorf("got only %v", l.Figures())
	}
}

func TestNamesStayOutOfPaths(t *testing.T) {
	l := lab.New(t, `seeds: 1
params: {epochs: 1, method: pca-nn}
datasets: [{name: ../../x, generate: ssin, rows: 50}, {name: X, generate: ssin, rows: 51}, {name: "<>", generate: ssin, rows: 52}]`).TrainAll()
	names := l.Figures()
	for _, want := range []string{"x-drift", "X2-drift", "3-drift"} {
		if !slices.Contains(names, want) {
			t.Errorf("no %s in %v", want, names)
		}
	}
}
