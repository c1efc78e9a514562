//go:build !noserver

package e2e

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/pcsweep/pcsweep/internal/study/mlp"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// testdata/store-1 is what testdata/small.yaml stored in format 1, with numerics
// version 1. Every later release must open it whole.
func TestAStoreOfFormatOneOpens(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	Check(t, os.CopyFS(u.path(".pcsweep/store"), os.DirFS(Path("e2e", "testdata", "store-1"))))
	if s := u.json("status", "small"); s.Status != "completed" || s.Trials.Computed != 4 {
		t.Fatalf("got %+v", s)
	}
	if h := decode[held](u.ok("store", "--json")); h.Sweeps[0].Own.Objects != h.Total.Objects-1 {
		t.Errorf("the sweep does not account for all but the store's id: %+v", h)
	}
	u.ok("report", "small")
	stored := map[string][]row{}
	for table, rows := range map[string]int{"trials": 4, "epochs": 12, "predictions": 36, "conditioning": 4, "summary": 2, "comparisons": 1, "bias_variance": 2, "running_time": 2} {
		if stored[table] = u.table("small", table); len(stored[table]) != rows {
			t.Errorf("%s has %d rows", table, len(stored[table]))
		}
	}
	// Without their index, the tables are made again from the trials' own objects.
	Check(t, os.Remove(Must(filepath.Glob(u.path(".pcsweep/store/sweeps/default/small/*/tables.json")))(t)[0]))
	for _, table := range []string{"trials", "epochs", "predictions", "conditioning"} {
		for i, r := range u.table("small", table) {
			for column, want := range stored[table][i] {
				if !reflect.DeepEqual(r[column], want) {
					t.Fatalf("%s, row %d: %s is %v, and was %v", table, i, column, r[column], want)
				}
			}
		}
	}
	if mlp.Numerics == 1 {
		u.runs(0, 4, Path("e2e", "testdata", "small.yaml"))
	}
}
