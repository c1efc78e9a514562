package view_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
)

// leaderOf returns the leader by the journal, and fails the test unless the tables name the same.
func leaderOf(t *testing.T, l *lab.Lab) *protocol.Leader {
	t.Helper()
	source := l.Source()
	info := Must(source.Info(t.Context(), 0))(t)
	var soFar view.LeadersSoFar
	soFar.Add(Must(l.Repo.Part(t.Context(), l.Run, info))(t))

	tables := Must(view.Build(t.Context(), source, "summary"))(t)
	defer tables.Close()
	if !reflect.DeepEqual([]protocol.Leader(soFar), tables.Leaders) {
		t.Errorf("the journal gives %+v, and the tables %+v", soFar, tables.Leaders)
	}
	if soFar == nil {
		return nil
	}
	return &soFar[0]
}

func TestTheLeaderSoFarRanksFirstInTheSummary(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		seeds := rapid.IntRange(1, 4).Draw(r, "seeds")
		metric := rapid.SampledFrom([]string{"test_accuracy", "test_loss"}).Draw(r, "metric")
		l := lab.New(t, lab.Toy+fmt.Sprintf("seeds: %d\nmetric: %s\nparams: {method: [pcsinit, pca-nn], epochs: [1, 2]}", seeds, metric))
		l.SaveAll(func(sweep.Trial) *trial.Result {
			switch status := rapid.SampledFrom([]trial.Status{trial.OK, trial.OK, trial.OK, trial.Failed, trial.Diverged, ""}).Draw(r, "status"); status {
			case "":
				return nil
			case trial.OK: // few values, so that means are often equal
				return scored(float64(rapid.IntRange(0, 8).Draw(r, "score")) / 8)
			default:
				return &trial.Result{Status: status}
			}
		})

		leader := leaderOf(t, l)
		rows := l.Table("summary")
		first := slices.IndexFunc(rows, func(row table.Record) bool { return row.Number("rank") == 1 && row.Number("seeds_ok") > 0 })
		if (first < 0) != (leader == nil) {
			r.Fatalf("the leader is %+v in %s", leader, rows.Show("config_id", "rank", "seeds_ok"))
		}
		if leader == nil {
			return
		}
		want := rows[first]
		if leader.ConfigID != want.Cell("config_id") || leader.Mean != want.Number(metric+"_mean") || float64(leader.Trials) != want.Number("seeds_ok") {
			r.Fatalf("the leader is %+v, and the first in rank %v", leader, want.Row)
		}
	})
}

func TestALeaderNamesItsTies(t *testing.T) {
	byEpochs := map[int][]float64{
		1: {0.50, 0.52, 0.51},
		2: {0.90, 0.80, 0.85},
		3: {0.80, 0.88, 0.84},
		4: {0.82, 0.86, 0.81},
		5: {0.78, 0.87, 0.81},
	}
	l := lab.New(t, lab.Toy+"seeds: 3\nparams: {method: pca-nn, epochs: [1, 2, 3, 4, 5]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		return scored(byEpochs[tr.Params.Int("epochs")][tr.Seed])
	})
	const want = "toy: pca-nn (epochs 2) leads, with a mean test_accuracy of 0.85 (n = 3). " +
		"It is tied with pca-nn (epochs 3); pca-nn (epochs 4) and 1 more configuration."
	if got := leaderOf(t, l).Describe("test_accuracy"); got != want {
		t.Errorf("got %s", got)
	}
}

func TestALeaderSaysWhyABetterMeanIsBehind(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 5\nparams: {method: pca-nn, epochs: [1, 2]}").SaveAll(func(tr sweep.Trial) *trial.Result {
		switch {
		case tr.Params.Int("epochs") == 1:
			return scored(0.5)
		case tr.Seed == 0:
			return scored(0.99)
		}
		return &trial.Result{Status: trial.Failed}
	})
	const want = "toy: pca-nn (epochs 1) leads, with a mean test_accuracy of 0.5 (n = 5). " +
		"The mean of pca-nn (epochs 2) is better, at 0.99, but it ranks behind since 4 of its 5 seeds failed."
	if got := leaderOf(t, l).Describe("test_accuracy"); got != want {
		t.Errorf("got %s", got)
	}
}
