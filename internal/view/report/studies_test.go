package report_test

import (
	"testing"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

func TestAStudyWithoutMethodsOrATableHasAReport(t *testing.T) {
	bare := &study.Study{
		Study: sweep.Study{
			Name: "bare", Drawn: []string{sweep.NoData}, NoModels: true, Metrics: []sweep.Metric{{Name: "cost", Goal: sweep.Min}},
			Params: []sweep.Param{{Name: "rate", Type: table.Float, Max: 9}, {Name: "up/down", Type: table.Text}},
		},
		Columns:  table.Columns(table.Float, "cost"),
		Estimate: func(sweep.Config, study.Shape) study.Cost { return study.Cost{Seconds: 1} },
	}
	const file = "seeds: 4\nparams: {rate: [1, 2, 3], up/down: [a, b]}"
	tables := view.Set{Tables: []view.Table{view.Trials, view.Summaries, view.Comparisons}}
	l := lab.NewOf(t, registry.Entry{Study: bare, Tables: tables}, file)

	part := Must(l.Repo.Part(t.Context(), l.Run, Must(l.Repo.Info(t.Context(), l.Run, 0))(t)))(t)
	plan := Must(part.Plan(t.Context(), bare))(t)
	if len(plan.Prepare) != 0 || len(plan.Train) != 24 || plan.Train[0].Label() != "seed 0" {
		t.Errorf("planned %+v", plan)
	}
	for i, tr := range l.Trials[:23] {
		l.Save(tr, &trial.Result{Status: trial.OK, Values: map[string]any{"cost": float64(i/4) + 0.01*float64(i%3)}})
	}
	l.Save(l.Trials[23], &trial.Result{Status: trial.Failed, Error: "exit status 3"})
	l.Says("rate 1, up/down a ranks first, with a mean cost of", "it leads rate 1, up/down b by 1,", "The baseline is the first in rank.", "exit status 3")
	l.HasFigures(sweep.NoData, "heat-map metric-by-rate metric-by-up-down parallel-coordinates parameter-shares")
}
