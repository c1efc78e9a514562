package report_test

import (
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/planner"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestAStudyWithoutMethodsOrATableHasAReport(t *testing.T) {
	bare := &study.Study{
		Study: sweep.Study{
			Name: "bare", Drawn: []string{"nothing"}, NoModels: true, Metrics: []sweep.Metric{{Name: "cost", Goal: sweep.Min}},
			Params: []sweep.Param{{Name: "rate", Type: table.Float, Max: 9}, {Name: "up/down", Type: table.Text}},
		},
		Columns: table.Columns(table.Float, "cost"), Tables: []string{"trials", "summary", "comparisons"},
		Estimate: func(sweep.Config, study.Shape) study.Cost { return study.Cost{Seconds: 1} },
	}
	const file = "datasets: [nothing]\nseeds: 4\nparams: {rate: [1, 2, 3], up/down: [a, b]}"
	spec := Must(sweep.Parse("s.yaml", []byte(file), sweep.Vocabulary{Studies: []sweep.Study{bare.Study}}))(t)
	l := labOf(t, file, spec, registry.Entry{Study: bare, NewRunner: func(*ledger.Ledger, *ledger.Run, *cache.Cache) registry.Runner { return nil }})

	plan := Must(planner.Make(t.Context(), l.ledger, l.run, bare, Must(l.ledger.Info(t.Context(), l.run, 0))(t)))(t)
	if len(plan.Prepare) != 0 || len(plan.Train) != 24 || plan.Train[0].Label() != "seed 0" {
		t.Errorf("planned %+v", plan)
	}
	for i, trial := range l.trials[:23] {
		l.save(trial, ledger.Result{"status": ledger.OK, "cost": float64(i/4) + 0.01*float64(i%3)})
	}
	l.save(l.trials[23], ledger.Result{"status": ledger.Failed, "error": "exit status 3"})
	l.says("rate 1, up/down a ranks first, with a cost of", "It leads the runner-up, rate 1, up/down b, by 1", "The baseline is the first in rank.", "exit status 3")
	want := []string{"nothing-metric-by-rate", "nothing-metric-by-up-down", "nothing-parallel-coordinates", "nothing-parameter-shares"}
	if got := l.figures(); !slices.Equal(got, want) {
		t.Errorf("got the figures %v", got)
	}
}
