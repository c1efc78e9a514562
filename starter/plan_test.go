package starter_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

type counts struct{ Total, Reused int }

// plan is what plan prints with --json.
type plan struct {
	Name       string
	Trials     counts
	Slots      int
	Seconds    float64
	CPUSeconds float64 `json:"cpu_seconds"`
	Datasets   []datasetPlan
}

type datasetPlan struct {
	Name                    string
	Rows, Features, Classes int
	Trials                  counts
}

// twoDatasets has 12 trials on each.
const twoDatasets = `name: pair
datasets:
  - {name: narrow, generate: ssin, rows: 100, features: 5}
  - {name: wide, generate: ssin, rows: 150, features: 8}
seeds: 3
params: {method: [pcsinit, pca-nn], variance: [0.8, 0.9]}
`

func TestPlanPrintsARowForEachDataset(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", twoDatasets)
	r := run(t, "plan s.yaml --slots 3").exits(0)
	r.prints("pair: 24 trials, 0 already stored, 24 to compute.")
	r.prints("on 3 slots.")
	for _, row := range []string{"dataset rows features classes trials stored", "narrow 100 5 2 12 0", "wide 150 8 2 12 0"} {
		aligned := regexp.MustCompile("(?m)^ *" + strings.ReplaceAll(row, " ", " +") + " ")
		if !aligned.MatchString(r.stdout) {
			t.Errorf("no row %q in:\n%s", row, r.stdout)
		}
	}
}

func TestFlagsOverrideTheSweepFile(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", twoDatasets)
	p := decode[plan](run(t, "plan s.yaml --json --name other --dataset wide"))
	want := datasetPlan{Name: "wide", Rows: 150, Features: 8, Classes: 2, Trials: counts{Total: 12}}
	if p.Name != "other" || p.Trials != want.Trials || len(p.Datasets) != 1 || p.Datasets[0] != want {
		t.Errorf("got %+v", p)
	}
}

func TestPlanSharesTheTimeAmongTheSlotsThatCanWork(t *testing.T) {
	enterEmptyFolder(t)
	for _, c := range []struct {
		name, key   string
		slots, busy int
	}{
		{name: "all slots", slots: 4, busy: 4},
		{name: "more slots than trials", slots: 100, busy: 24},
		{name: "a limit in the file", key: "parallelism: 2", slots: 4, busy: 2},
	} {
		write(t, "s.yaml", twoDatasets+c.key)
		p := decode[plan](run(t, fmt.Sprint("plan s.yaml --json --slots ", c.slots)))
		if p.CPUSeconds <= 0 || p.Seconds != p.CPUSeconds/float64(c.busy) {
			t.Errorf("%s: want the time of %d slots, got %+v", c.name, c.busy, p)
		}
	}
}

func TestPlanCountsStoredTrialsInAnyProject(t *testing.T) {
	enterEmptyFolder(t)
	copyStore(t)
	p := decode[plan](run(t, "plan --json --project other", smallSweep))
	if p.Trials != (counts{Total: 4, Reused: 4}) || p.Seconds != 0 {
		t.Errorf("got %+v", p)
	}

	write(t, "wider.yaml", strings.Replace(TextOf(t, smallSweep), "seeds: 2", "seeds: 3", 1))
	run(t, "plan wider.yaml").exits(0).prints("6 trials, 4 already stored, 2 to compute.")
}

func TestPlanCountsEqualDatasetsOnce(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", "datasets: [{name: a, generate: ssin, rows: 100}, {name: b, generate: ssin, rows: 100}]\nseeds: 1")
	if p := decode[plan](run(t, "plan s.yaml --json")); p.Trials != (counts{Total: 12, Reused: 6}) {
		t.Errorf("got %+v", p)
	}
}

func TestDataFlagsStandInForASweepFile(t *testing.T) {
	enterEmptyFolder(t)
	text := "species,length,width,batch\n"
	for i := range 30 {
		text += fmt.Sprintf("%s,%d.5,%d.25,%d\n", []string{"rose", "iris", "lily"}[i%3], i%7, i%5, i%2)
	}
	write(t, "flowers.csv", text)
	p := decode[plan](run(t, "plan --json --data flowers.csv --label species --drop batch"))

	// The default sweep has six methods and ten seeds.
	want := datasetPlan{Name: "flowers", Rows: 30, Features: 2, Classes: 3, Trials: counts{Total: 60}}
	if p.Name != "flowers" || len(p.Datasets) != 1 || p.Datasets[0] != want {
		t.Errorf("got %+v", p)
	}
}

func TestPlanGivesNoTimeForAProgram(t *testing.T) {
	enterEmptyFolder(t)
	write(t, "s.yaml", "study: command\ncommand: [train, '{x}']\nmetric: score\nseeds: 2\nparams: {x: [1, 2, 3]}")
	r := run(t, "plan s.yaml").exits(0)
	if want := "s: 6 trials, 0 already stored, 6 to compute.\nTime and memory depend on the program.\n"; r.stdout != want {
		t.Errorf("it printed %q, want %q", r.stdout, want)
	}
}
