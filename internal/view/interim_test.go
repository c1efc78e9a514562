package view_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/table"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/lab"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/internal/view"
	"github.com/pcsweep/pcsweep/internal/view/report"
)

// largeRun is a grid of programs, of which only a few finish.
type largeRun struct {
	*lab.Lab
	t       *testing.T
	random  *rand.Rand
	chunks  int
	tallies view.Tallies
}

func newLargeRun(t *testing.T, configs, seeds int) *largeRun {
	file := "study: command\ncommand: [x, '{a}']\nmetric: loss\nkeep_models: false\nseeds: %d\nparams: {a: {from: 1, to: %d, count: %[2]d}}"
	l := lab.New(t, fmt.Sprintf(file, seeds, configs))
	l.Run.Created = time.Now()
	return &largeRun{Lab: l, t: t, tallies: view.NewTallies(), random: rand.New(rand.NewPCG(3, 4))}
}

// finish ends the first three configurations' trials at some seeds. They report a metric beside the loss.
func (r *largeRun) finish(metric string, seeds ...int) {
	for config := range 3 {
		for _, seed := range seeds {
			loss, other := r.random.Float64(), r.random.NormFloat64()
			result := &trial.Result{Status: trial.OK, Values: map[string]any{"loss": loss, metric: other}, Epochs: map[string][]float64{"loss": {loss}, metric: {other}}}
			if config == 1 && seed == 1 {
				result = &trial.Result{Status: trial.Failed, Error: "bad luck"}
			}
			r.Save(r.Trials[config*len(r.Run.Spec.Seeds)+seed], result)
		}
	}
}

// record does what the control pool does.
func (r *largeRun) record(hurry bool) {
	ctx, source := r.t.Context(), r.Source()
	turn := repo.Turn{Chunk: r.chunks, Attempt: 1}
	part := Must(r.Repo.PartBefore(ctx, r.Run, Must(source.Info(ctx, 0))(r.t), turn))(r.t)
	Must(part.Plan(ctx, r.Study.Study))(r.t)
	r.chunks = Must(part.Commit(ctx, turn))(r.t)
	Must(r.tallies.SaveInterim(ctx, source, part, r.chunks, hurry))(r.t)
}

func (r *largeRun) interim(name string) *view.Tables {
	tables := Must(view.OpenInterim(r.t.Context(), r.Source(), name))(r.t)
	r.t.Cleanup(tables.Close)
	return tables
}

func cellsOf(t *testing.T, tables view.Scanner, name string) (cells []any) {
	for _, column := range Must(tables.Columns(t.Context(), name))(t) {
		cells = append(cells, column.Name)
	}
	Check(t, tables.Scan(t.Context(), name, nil, func(row table.Record) { cells = append(cells, row.Row...) }))
	return cells
}

// checkAlike allows for the rounding of running means.
func checkAlike(t *testing.T, got, want view.Scanner, name string) {
	t.Helper()
	a, b := cellsOf(t, got, name), cellsOf(t, want, name)
	if len(a) != len(b) {
		t.Fatalf("%s is %v, want %v", name, a, b)
	}
	for i := range a {
		x, isFloat := a[i].(float64)
		y, alsoFloat := b[i].(float64)
		if a[i] != b[i] && (!isFloat || !alsoFloat || math.Abs(x-y) > 1e-12) {
			t.Fatalf("cell %d of %s is %v, want %v", i, name, a[i], b[i])
		}
	}
}

func TestInterimTablesAreThoseOfTheTrialsInTheJournal(t *testing.T) {
	r := newLargeRun(t, 101, 100)
	for step, metric := range []string{"size", "size", "later"} {
		r.finish(metric, 2*step, 2*step+1)
		r.record(false)
		for _, name := range []string{"summary", "comparisons"} {
			want := Must(view.Build(t.Context(), r.Source(), name))(t)
			got := r.interim(name)
			checkAlike(t, got, want, name)
			if got.Trials != want.Trials || !reflect.DeepEqual(got.Leaders, want.Leaders) {
				t.Errorf("got %+v, want %+v", got.Collected, want.Collected)
			}
			want.Close()
		}
	}

	r.finish("size", 9)
	if got := r.interim("summary").Trials.Finished(); got != 18 {
		t.Errorf("the summary read results, and covers %d trials", got)
	}
	if got := r.interim("trials").Trials.Finished(); got != 21 {
		t.Errorf("the table of trials covers %d", got)
	}
	r.record(true)
	whole := Must(view.Build(t.Context(), r.Source(), "summary"))(t)
	defer whole.Close()
	checkAlike(t, r.interim("summary"), whole, "summary") // although a hurried plan has read no results
	r.record(false)

	r.finish("size", 10)
	m := view.NewMonitor(r.Source())
	for _, want := range []int{21, 24} {
		Check(t, m.Refresh(t.Context()))
		if rows := len(cellsOf(t, m, "trials"))/len(Must(m.Columns(t.Context(), "trials"))(t)) - 1; rows != want || m.Interim() != (want == 21) {
			t.Errorf("a monitor has %d trials, want %d", rows, want)
		}
	}

	// The run is terminated, and time passes.
	r.Run.Created = time.Now().Add(-time.Hour)
	key := r.Run.Keys().Interim(0)
	b := Must(artifacts.ReadBundle(t.Context(), r.Repo.Store, key))(t)
	b["about:json"] = regexp.MustCompile(`"written":"\d+`).ReplaceAll(b["about:json"].([]byte), []byte(`"written":"2020`))
	Check(t, artifacts.WriteBundle(t.Context(), r.Repo.Store, key, b, artifacts.Replace))
	if got := r.interim("summary").Trials.Finished(); got != 24 {
		t.Errorf("with old interim tables, the summary covers %d trials", got)
	}
	Check(t, r.Repo.Store.Delete(t.Context(), key))
	r.Run.Created = time.Now()
	if got := r.interim("summary").Trials.Finished(); got != 24 {
		t.Errorf("without interim tables, the summary covers %d trials", got)
	}
}

func TestAMonitorShowsAHugeRunFromItsInterimTables(t *testing.T) {
	Slow(t)
	r := newLargeRun(t, view.MostHeldTrials/100+1, 100)
	ctx := t.Context()
	m := view.NewMonitor(r.Source())
	for step := range 2 {
		r.finish("size", 2*step, 2*step+1)
		r.record(false)
		r.finish("size", 50+step) // which the journal lacks
		Check(t, m.Refresh(ctx))
		checkAlike(t, m, r.interim("summary"), "summary")

		trials := 0
		Check(t, m.Scan(ctx, "trials", nil, func(table.Record) { trials++ }))
		whole := Must(report.LoadSelection(ctx, report.Selection{Source: m.Source, Tables: m, Collected: m.Collected}, r.Study.Report))(t)
		if !m.Interim() || trials != 6+9*step || trials != m.Collected.Trials.Finished() || len(whole.Troubles()) != 1 || whole.Troubles()[0].Cause != "bad luck" {
			t.Errorf("it has %d trials, counts %+v, and the troubles %+v", trials, m.Collected.Trials, whole.Troubles())
		}
		ids := []string{r.Trials[7].ID, r.Trials[len(r.Trials)-1].ID}
		if found := Must(m.Locate(ctx, append(ids, "x")...))(t); len(found) != 2 || found[ids[0]].Seed != 7 || found[ids[1]].Seed != 99 {
			t.Errorf("it located %v", found)
		}
		leader := m.Collected.Leaders[0]
		read := 0
		Check(t, m.Configs(ctx, map[string]bool{leader.ConfigID: true}, func(_ *view.Scope, c *view.Config) { read += len(c.Values("size")) }))
		if read != leader.Trials {
			t.Errorf("it read %d of the leader's %d trials", read, leader.Trials)
		}
	}

	stored := Must(view.Build(ctx, r.Source(), r.Study.Tables.Names()...))(t)
	defer stored.Close()
	Check(t, stored.Save(ctx))
	Check(t, m.Refresh(ctx))
	checkAlike(t, m, stored, "trials")
	if m.Interim() {
		t.Error("the stored tables pass for interim ones")
	}
}

func TestInterimTablesOfNetworksLeaveOutRepeatsAndClaimNoTestComparison(t *testing.T) {
	l := lab.New(t, lab.Toy+"seeds: 1700\nkeep_models: false\nsplit: {validation: 0.2}\nparams: {method: [pcsinit, pca-nn], epochs: 1, components: [1, 2, 3]}")
	l.Run.Created = time.Now()
	l.SaveAll(func(tr sweep.Trial) *trial.Result {
		if tr.Seed > 2 {
			return nil
		}
		result := l.Train(tr)
		result.Values["r"] = int64(min(2, tr.Params.Int("components"))) // as on data of rank 2
		return result
	})
	r := &largeRun{Lab: l, t: t, tallies: view.NewTallies()}
	r.record(false)
	want := Must(view.Build(t.Context(), l.Source(), "summary"))(t)
	defer want.Close()
	checkAlike(t, r.interim("summary"), want, "summary")

	m := view.NewMonitor(l.Source())
	Check(t, m.Refresh(t.Context()))
	selection := report.Selection{Source: m.Source, Tables: m, Collected: m.Collected, Interim: m.Interim()}
	whole := Must(report.LoadSelection(t.Context(), selection, l.Study.Report))(t)
	section := whole.Sections()[0]
	if finding := whole.Finding(section); !m.Interim() || len(section.Configs) != 4 || !strings.Contains(finding, "test accuracy") || strings.Contains(finding, "On test rows") {
		t.Errorf("of %d configurations, it says: %s", len(section.Configs), finding)
	}
}
