//go:build unix && !noserver

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// explainMLP is the request that make.sh made after the run of mlp.
var explainMLP = slices.Concat([]string{"explain", "mlp", "--method", "pca-nn", "--seed", "0", "--json"}, smallExplanation)

func TestPinnedFreshRunsGiveTheSameResults(t *testing.T) {
	Program(t, "sh")
	t.Parallel()
	u := newPinnedUser(t)
	for _, sweep := range finishedSweeps {
		file := sweep.name + ".yaml"
		checkJSON(u.ok("plan", file, "--json"), "fresh/"+sweep.name+"-plan.json")
		checkJSON(u.start("run", file, "--json").exits(sweep.exitCode), "fresh/"+sweep.name+"-run.json", runKeys...)
		checkJSON(u.ok("status", sweep.name, "--json"), "fresh/"+sweep.name+"-status.json", runKeys...)
	}
	checkJSON(u.ok(explainMLP...), "fresh/mlp-explain.json", runKeys...)
	checkJSON(u.ok("list", "--json"), "fresh/list.json", runKeys...)

	for _, sweep := range finishedSweeps {
		u.checkOldTables(sweep.name, asComputed)

		// Users also read the table files without pcsweep.
		run := u.json("status", sweep.name).Run
		for _, want := range storedTables(t, oldStore, sweep.name) {
			path := filepath.Join(".pcsweep/store/sweeps/default", sweep.name, run, want.name+".arrow")
			checkTable(t, sweep.name, readTable(t, u.path(path)), want, asComputed)
		}
	}
	u.checkNothingUnneeded()
}

func TestPinnedTrialsAreReused(t *testing.T) {
	Program(t, "sh")
	t.Parallel()
	u := newUpgrader(t)
	for _, sweep := range finishedSweeps {
		p := u.start("run", sweep.name+".yaml", "--json").exits(sweep.exitCode)
		checkJSON(p, "copy/"+sweep.name+"-run.json", runKeys...)
		if computed := decode[state](p).Trials.Computed; computed != 0 {
			t.Errorf("%s computed %d trials again", sweep.name, computed)
		}
		for _, table := range []string{"trials", "summary"} {
			checkTable(t, sweep.name, u.typedResults(sweep.name, table), storedTable(t, sweep.name, table), asReused)
		}
	}

	// The old runs are as they were, also when their tables are made again.
	for _, sweep := range finishedSweeps {
		oldRun := filepath.Base(onlyRun(t, oldStore, sweep.name))
		checkJSON(u.ok("status", sweep.name, "--run", oldRun, "--json"), "copy/"+sweep.name+"-status.json")
		u.checkOldTables(sweep.name, asStored, "--run", oldRun)
		u.forgetTables(oldStore, sweep.name)
		u.checkOldTables(sweep.name, asRebuilt, "--run", oldRun)
	}
	u.checkNothingUnneeded()
}

func TestPinnedTrialsOfTheEarliestStoreAreReused(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	Check(t, os.CopyFS(u.path(".pcsweep/store"), os.DirFS(Path("e2e", "testdata", "store-1"))))
	u.runs(0, 4, Path("e2e", "testdata", "small.yaml"))
}

func TestPinnedExplanationsAreReused(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	for sweep, args := range map[string][]string{"mlp": explainMLP, "explained": {"explain", "explained", "--json"}} {
		counts := decode[state](u.ok(args...)).Explained
		if counts.Total == 0 || counts.Reused != counts.Total {
			t.Errorf("%s: want only reused explanations, got %+v", sweep, counts)
		}
		u.checkOldTables(sweep, asRebuilt)
	}

	// overlap was never explained, so this needs its old models and data.
	checkJSON(u.ok(slices.Concat([]string{"explain", "overlap", "--json"}, smallExplanation)...), "copy/overlap-explain.json")
	want := readTable(t, recorded("copy/overlap-attributions.arrow"))
	checkTable(t, "overlap", u.typedResults("overlap", "attributions"), want, asComputed)
	checkTable(t, "overlap", u.typedResults("overlap", "trials"), storedTable(t, "overlap", "trials"), asStored)
	u.checkNothingUnneeded()
}

// checkWentOn tells a resumed trial from one that began again by its times,
// which up to the checkpoint's epoch are those of the first attempt.
func checkWentOn(t *testing.T, sweep string, got, want typedTable, checkpoint float64) {
	t.Helper()
	checkTable(t, sweep, got, want, asComputed)
	for i, before := range want.rows[:min(len(got.rows), len(want.rows))] {
		if before["epoch"].(float64) <= checkpoint && got.rows[i]["train_seconds"] != before["train_seconds"] {
			t.Errorf("%s trained epoch %v of the trial %v again", sweep, before["epoch"], before["trial_id"])
			return
		}
	}
}

func TestPinnedKeptCheckpointsAreUsed(t *testing.T) {
	Program(t, "sh")
	t.Parallel()
	u := newUpgrader(t)
	u.write("mlp.yaml", strings.Replace(TextOf(t, u.path("mlp.yaml")), "epochs: 3", "epochs: 5", 1))
	checkJSON(u.ok("run", "mlp.yaml", "--json"), "copy/longer-run.json", runKeys...)
	checkWentOn(t, "mlp", u.typedResults("mlp", "epochs"), readTable(t, recorded("copy/longer-epochs.arrow")), 3)

	u.write("command.yaml", strings.Replace(TextOf(t, u.path("command.yaml")), "epochs: 2", "epochs: 3", 1))
	u.start("run", "command.yaml").exits(1)
	trial := u.table("command", "trials")[0]
	u.checkLogHas(trial, "x = 1 starts after epoch 2\n")
}

func (u *user) checkLogHas(trial row, want string) {
	u.t.Helper()
	if log := u.ok("logs", trial["trial_id"].(string)).out.String(); !strings.Contains(log, want) {
		u.t.Errorf("the log is %q, want %q in it", log, want)
	}
}

func TestPinnedUnfinishedRunsGoOn(t *testing.T) {
	Program(t, "sh")
	t.Parallel()
	u := newUpgrader(t)

	// resumed.yaml is interrupted.yaml, ending one epoch after the checkpoint.
	u.write("resumed.yaml", TextOf(t, recorded("copy/resumed.yaml")))
	checkJSON(u.ok("run", "resumed.yaml", "--json"), "copy/resumed-run.json", runKeys...)
	want := readTable(t, recorded("copy/resumed-epochs.arrow"))
	lastEpoch := want.rows[len(want.rows)-1]["epoch"].(float64)
	checkWentOn(t, "resumed", u.typedResults("resumed", "epochs"), want, lastEpoch-1)

	u.runs(1, 1, "killed.yaml")
	u.checkLogHas(u.table("killed", "trials")[1], "x = 5 starts after epoch 2\n")
	if epochs := u.table("killed", "epochs"); len(epochs) != 1+4 {
		t.Errorf("the epochs are %v", epochs)
	}
}

func TestPinnedScheduleIsListed(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	u.start("up").says("Ready")
	checkJSON(u.ok("schedule", "list", "--json"), "copy/schedule-list.json")
}

// The first release stored no AUC, so a sweep that ranks by it cannot use those results.
func TestAnOldTrialIsTrainedAgainForAScoreThatItLacks(t *testing.T) {
	t.Parallel()
	u := newUpgrader(t)
	u.runs(0, 12, "mlp.yaml")
	u.runs(12, 0, "mlp.yaml", "--set", "metric=validation_auc")
	for _, r := range u.table("mlp", "summary") {
		if r["validation_auc_mean"] == nil {
			t.Errorf("got %v", r)
		}
	}
	u.runs(0, 12, "mlp.yaml", "--set", "metric=validation_auc")
}
