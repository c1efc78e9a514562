//go:build unix && !noserver

package e2e

import (
	"os"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// testdata/store-2 has store format 2. Its own table files are the record of what its segments and journals mean.
func TestPinnedSecondStore(t *testing.T) {
	Program(t, "sh")
	t.Parallel()
	store := Path("e2e", "testdata", "store-2")
	u := newPinnedUser(t)
	Check(t, os.CopyFS(u.path(".pcsweep/store"), os.DirFS(store)))
	u.ok("store", "check")

	exitCodes := map[string]int{"mlp": 0, "explained": 0, "pcr": 0, "halving": 0, "asha": 0, "pbt": 0, "command": 1}
	for sweep := range exitCodes {
		for _, want := range storedTables(t, store, sweep) {
			checkTable(t, sweep, u.typedResults(sweep, want.name), want, asStored)
		}
		u.forgetTables(store, sweep)
		for _, want := range storedTables(t, store, sweep) {
			checkTable(t, sweep, u.typedResults(sweep, want.name), want, asRebuilt)
		}
		u.ok("report", sweep, "-o", "report.html")
	}
	u.checkOldModel("mlp") // the trial has the same id and the same weights in both formats
	u.checkOldLogs("command")

	for sweep, code := range exitCodes {
		counts := decode[state](u.start("run", sweep+".yaml", "--json").exits(code)).Trials
		if counts.Computed != 0 || counts.Reused == 0 {
			t.Errorf("%s again gave %+v", sweep, counts)
		}
	}
	if rows := u.table("killed", "trials"); len(rows) != 1 || rows[0]["status"] != "ok" {
		t.Errorf("the killed run has %v", rows)
	}
	u.runs(1, 1, "killed.yaml")
	u.checkLogHas(u.table("killed", "trials")[1], "starts after epoch 2\n")
}
