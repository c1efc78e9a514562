package view_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/pcacore/stats"
)

func scanned(t *testing.T, tables view.Scanner, name string) (rows []string) {
	rows = append(rows, fmt.Sprint(Must(tables.Columns(t.Context(), name))(t)))
	Check(t, tables.Scan(t.Context(), name, nil, func(row table.Record) { rows = append(rows, fmt.Sprint(row.Row)) }))
	return rows
}

func checkMonitor(t *testing.T, fail Fataler, l *lab.Lab, m *view.Monitor) {
	names := l.Study.Tables.Names()
	want := Must(view.Build(t.Context(), l.Source(), names...))(t)
	defer want.Close()
	Check(t, m.Refresh(t.Context()))
	for _, name := range names {
		if got, want := scanned(t, m, name), scanned(t, want, name); !slices.Equal(got, want) {
			fail.Fatal(fmt.Sprintf("%s is\n%v\nwant\n%v", name, got, want))
		}
	}
	if m.Collected.Trials != want.Trials || !reflect.DeepEqual(m.Collected.Leaders, want.Leaders) {
		fail.Fatal(fmt.Sprintf("got %+v, want %+v", m.Collected, want.Collected))
	}
}

func TestAMonitorHasTheTablesAtEveryStep(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 3\nparams: {method: [pcsinit, pca-nn], epochs: 2, variance: [0.5, 1], learning_rate: [0.01, 1e30]}")
	m := view.NewMonitor(l.Source())
	checkMonitor(t, t, l, m)
	slices.SortFunc(l.Trials, func(a, b sweep.Trial) int { return int(a.Seed - b.Seed) })
	for some := range slices.Chunk(l.Trials, 5) {
		for _, tr := range some {
			l.Save(tr, l.Train(tr))
		}
		before := m.Version
		checkMonitor(t, t, l, m)
		after := m.Version
		Check(t, m.Refresh(t.Context()))
		if after == before || m.Version != after {
			t.Fatalf("the versions are %s, %s and %s", before, after, m.Version)
		}
	}

	stored := Must(view.Build(t.Context(), l.Source(), l.Study.Tables.Names()...))(t)
	defer stored.Close()
	Check(t, stored.Save(t.Context()))
	checkMonitor(t, t, l, m)
}

func TestAMonitorFollowsAProgramsMetricsAndFailures(t *testing.T) {
	Slow(t)
	rapid.Check(t, func(r *rapid.T) {
		l := lab.New(t, "study: command\ncommand: [x, '{a}']\nmetric: loss\nseeds: 2\nparams: {a: [1, 2]}")
		m := view.NewMonitor(l.Source())
		for _, tr := range rapid.Permutation(l.Trials).Draw(r, "order") {
			result := &trial.Result{Status: trial.Failed, Error: "bad luck"}
			if rapid.Bool().Draw(r, "ok") {
				other := rapid.SampledFrom([]string{"a_metric", "z"}).Draw(r, "metric")
				loss := float64(rapid.IntRange(0, 3).Draw(r, "loss"))
				result = &trial.Result{Status: trial.OK, Values: map[string]any{"loss": loss, other: 1.0}, Epochs: map[string][]float64{"loss": {9, loss}, other: {1}}}
			}
			l.Save(tr, result)
			if rapid.Bool().Draw(r, "look") {
				checkMonitor(t, r, l, m)
			}
		}
	})
}

func TestALargeRunIsRankedAtOnceAndThenCatchesUp(t *testing.T) {
	Slow(t)
	l := lab.New(t, lab.Toy+"seeds: 4\nparams: {method: pcsinit, epochs: 1, learning_rate: {from: 0.01, to: 0.2, count: 20}}")
	result := l.Train(l.Trials[0])
	random := rand.New(rand.NewPCG(1, 2))
	padding := make([]float64, 100_000) // so that 80 results are more than a refresh reads
	for i := range padding {
		padding[i] = random.Float64()
	}
	l.SaveAll(func(sweep.Trial) *trial.Result {
		own := *result
		own.Values = maps.Clone(result.Values)
		own.Values["test_accuracy"] = random.Float64()
		own.Values["padding"] = padding
		return &own
	})
	m := view.NewMonitor(l.Source())
	Check(t, m.Refresh(t.Context()))
	var ranked lab.Rows
	Must(m.Frame(t.Context(), "summary"))(t).Each(func(row table.Record) { ranked = append(ranked, row) })
	columns := []string{"config_id", "rank", "seeds_ok", "test_accuracy_mean", "test_accuracy_ci_low"}
	if m.Behind == 0 || ranked.Show(columns...) != l.Table("summary").Show(columns...) {
		t.Errorf("with %d behind, the ranking is %s", m.Behind, ranked.Show(columns...))
	}
	if rows := len(Must(m.Frame(t.Context(), "trials"))(t).Rows); rows != len(l.Trials) {
		t.Errorf("%d trials have rows", rows)
	}
	for m.Behind > 0 {
		before := m.Behind
		Check(t, m.Refresh(t.Context()))
		if m.Behind >= before {
			t.Fatalf("%d are still behind", m.Behind)
		}
	}
	checkMonitor(t, t, l, m)
}

func TestIntervalsStayWithinTheirMetricsRange(t *testing.T) {
	for _, c := range []struct {
		metric          string
		mean, low, high float64
	}{
		{"test_accuracy", 0.5, 0, 1}, {"val/Acc", 50, 0, 100}, {"val_loss", 1, 0, 200}, {"principal_angle_deg", 3, 0, 90},
		{"val_loss", -1, -200, 200}, {"reward", 0.5, -200, 200}, {"accuracy_gain_x", 150, -200, 200},
	} {
		got := view.Bounded(c.metric, stats.Interval{Mean: c.mean, Low: -200, High: 200})
		if got != (stats.Interval{Mean: c.mean, Low: c.low, High: c.high}) {
			t.Errorf("%s gave %v", c.metric, got)
		}
	}
}
