package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// storeSummary is the part of store --json that these tests read.
type storeSummary struct {
	Unneeded struct{ Objects int }
	Sweeps   []struct {
		Name      string
		Runs      int
		Scheduled bool
	}
}

// checkNothingUnneeded returns the store's sweeps, each as its name, its count of runs and whether it is scheduled.
func (u *user) checkNothingUnneeded() (sweeps []string) {
	u.t.Helper()
	p := u.ok("store", "--json")
	summary := decode[storeSummary](p)
	if summary.Unneeded.Objects != 0 || !strings.Contains(p.out.String(), `"unneeded"`) {
		u.t.Errorf("want no unneeded objects in %s", &p.out)
	}
	for _, s := range summary.Sweeps {
		sweeps = append(sweeps, fmt.Sprint(s.Name, " ", s.Runs, " ", s.Scheduled))
	}
	slices.Sort(sweeps)
	return sweeps
}

// forgetTables makes pcsweep build a run's tables again from its trials.
func (u *user) forgetTables(store, sweep string) {
	run := filepath.Base(onlyRun(u.t, store, sweep))
	Check(u.t, os.Remove(u.path(filepath.Join(".pcsweep/store/sweeps/default", sweep, run, "tables.json"))))
}

// checkUnfinishedRuns reads the two runs that have no tables of their own.
func (u *user) checkUnfinishedRuns() {
	u.t.Helper()
	for _, sweep := range []string{"interrupted", "killed"} {
		for _, table := range []string{"trials", "epochs", "summary"} {
			want := readTable(u.t, recorded("copy/"+sweep+"-"+table+".arrow"))
			want.name = table
			checkTable(u.t, sweep, u.typedResults(sweep, table), want, asRebuilt)
		}
	}
}

// checkOldModel uses the model of the first trial of mlp, which overlap has too.
func (u *user) checkOldModel(sweep string) {
	t := u.t
	t.Helper()
	trial := storedTable(t, "mlp", "trials").rows[0]["trial_id"].(string)

	scored := u.ok("predict", trial[:8], "plants.csv", "--sweep", sweep, "--format", "arrow").out.String()
	checkTable(t, sweep, parseTable(t, "predict", []byte(scored)), readTable(t, recorded("copy/predict.arrow")), asComputed)

	// The file opens with the producer's name, and then its version as a tag, a length and the text.
	_, want, _ := bytes.Cut(Must(os.ReadFile(recorded("copy/model.onnx")))(t), []byte("pcsweep"))
	want = want[2+want[1]:]
	exported := u.ok("export", trial, "--sweep", sweep, "-o", "-").out.String()
	if !strings.Contains(exported, string(want)) {
		t.Errorf("%s: the exported graph or its metadata has changed", sweep)
	}
}

func (u *user) checkOldLogs(sweep string) {
	u.t.Helper()
	for _, trial := range storedTable(u.t, sweep, "trials").rows {
		want := fmt.Sprintf("x = %v starts after epoch 0\n", trial["x"])
		if trial["status"] == "failed" {
			want = fmt.Sprintf("x = %v is refused\n", trial["x"])
		}
		got := printed(u.t, "logs", trial["trial_id"].(string), "--store", u.path(".pcsweep/store"), "--project", "default")
		if got != want {
			u.t.Errorf("%s: a log is %q, want %q", sweep, got, want)
		}
	}
}

func TestPinnedStoreListsItsRuns(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	checkJSON(u.ok("list", "--json"), "copy/list.json")
	for _, sweep := range finishedSweeps {
		checkJSON(u.ok("status", sweep.name, "--json"), "copy/"+sweep.name+"-status.json")
		plan := u.ok("plan", sweep.name+".yaml", "--json")
		if sweep.name != "command-search" {
			checkJSON(plan, "copy/"+sweep.name+"-plan.json")
			continue
		}
		// The first release gave up a search's choices after a failed trial. They are kept now, so only that trial is missing.
		checkJSON(plan, "copy/"+sweep.name+"-plan.json", "reused")
		if counts := decode[state](plan).Trials; counts.Reused != counts.Total-1 {
			t.Errorf("the plan of %s has %+v", sweep.name, counts)
		}
	}
	for _, sweep := range []string{"interrupted", "killed"} {
		checkJSON(u.ok("status", sweep, "--json"), "copy/"+sweep+"-status.json")
	}
	want := []string{
		"command 1 false", "command-search 1 false", "explained 1 false", "halving 1 false", "interrupted 1 false",
		"killed 1 false", "mlp 1 false", "overlap 1 false", "pcr 1 false", "scheduled 0 true",
	}
	if got := u.checkNothingUnneeded(); !slices.Equal(got, want) {
		t.Errorf("the store holds %q, want %q", got, want)
	}
}

func TestPinnedStoreGivesItsTables(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	for _, sweep := range finishedSweeps {
		u.checkOldTables(sweep.name, asStored)
		u.forgetTables(oldStore, sweep.name)
		u.checkOldTables(sweep.name, asRebuilt)
	}
	u.checkUnfinishedRuns()
}

func TestPinnedStoreGivesItsReports(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	for sweep, want := range map[string]string{
		"mlp": "zca-mlp", "overlap": "pcsinit", "explained": "AOPC", "pcr": "yields", "halving": "learning_rate",
		"command": "x = 3 is refused", "command-search": "x = 52 is refused", "interrupted": "raw-mlp", "killed": "score",
	} {
		u.ok("report", sweep, "-o", "report.html")
		if !strings.Contains(TextOf(t, u.path("report.html")), want) {
			t.Errorf("the report of %s does not say %q", sweep, want)
		}
	}
}

func TestPinnedStoreGivesItsModelsAndLogs(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	u.checkOldModel("mlp")
	u.checkOldLogs("command")
	u.checkOldLogs("command-search")
}

// mlp shares trials with overlap and data with most sweeps, and command shares its files.
func TestPinnedStoreStaysWholeAfterARemoval(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	removed := []string{"mlp", "command"}
	for _, sweep := range removed {
		u.ok("remove", sweep, "--yes")
		u.start("status", sweep).exits(2)
	}
	if left := u.checkNothingUnneeded(); len(left) != 8 {
		t.Errorf("the store holds %q", left)
	}
	// Only the two trials that overlap needs are left.
	if stored := u.json("plan", "mlp.yaml").Trials.Reused; stored != 2 {
		t.Errorf("%d trials of mlp are still stored, want 2", stored)
	}
	for _, sweep := range finishedSweeps {
		if !slices.Contains(removed, sweep.name) {
			u.forgetTables(oldStore, sweep.name)
			u.checkOldTables(sweep.name, asRebuilt)
		}
	}
	u.checkUnfinishedRuns()
	u.checkOldModel("overlap")
	u.checkOldLogs("command-search")
}

// testdata/store-1 is what testdata/small.yaml stored before the first release.
func TestPinnedEarliestStoreOpens(t *testing.T) {
	t.Parallel()
	earliest := Path("e2e", "testdata", "store-1")
	u := newUser(t)
	Check(t, os.CopyFS(u.path(".pcsweep/store"), os.DirFS(earliest)))
	if s := u.json("status", "small"); s.Status != "completed" || s.Trials.Computed != 4 {
		t.Fatalf("got %+v", s)
	}
	u.checkNothingUnneeded()
	u.ok("report", "small")
	tables := storedTables(t, earliest, "small")
	for _, want := range tables {
		checkTable(t, "small", u.typedResults("small", want.name), want, asStored)
	}
	u.forgetTables(earliest, "small")
	for _, want := range tables {
		if slices.Contains([]string{"trials", "epochs", "predictions", "conditioning"}, want.name) {
			checkTable(t, "small", u.typedResults("small", want.name), want, asStored)
		}
	}
}
