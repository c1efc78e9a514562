package registry

import (
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/table"
	"github.com/pcsweep/pcsweep/internal/view"
)

// A mistake in a declaration would not stop a sweep. It would leave cells empty.
func TestEveryStudyIsDeclaredSoundly(t *testing.T) {
	for _, e := range entries {
		for _, m := range slices.Concat(e.Metrics, e.Costs) {
			if table.Index(e.Columns, m.Name) < 0 {
				t.Errorf("%s: the metric %s is not among its Columns", e.Name, m.Name)
			}
		}
		for _, c := range e.Columns {
			isOwn := table.Index(view.TrialColumns, c.Name) >= 0 || c.Name == "reused"
			if isOwn || repo.IsResultField(c.Name) && c.Name != "note" {
				t.Errorf("%s: pcsweep fills in the column %s itself; choose another name", e.Name, c.Name)
			}
		}
		for _, needed := range []view.Table{view.Trials, view.Summaries, view.Comparisons} {
			if _, has := e.Tables.Find(needed.Name); !has {
				t.Errorf("%s lacks the table %s, which every report reads", e.Name, needed.Name)
			}
		}
	}
}
