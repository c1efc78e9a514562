package sweep_test

import (
	"slices"
	"testing"

	"github.com/pcsweep/pcsweep/internal/sweep"
)

func TestOnlyThePlaceholderIsLeftOutOfNotes(t *testing.T) {
	notes := []string{"none: a trial failed: none: x", "WARNING: none: no winner", "nonetheless"}
	without := &sweep.Spec{Datasets: []sweep.Dataset{{Name: sweep.NoData, Generate: sweep.NoData}}}
	if got := without.ShownNotes(notes); !slices.Equal(got, []string{"a trial failed: none: x", "WARNING: no winner", "nonetheless"}) {
		t.Errorf("got %q", got)
	}
	named := &sweep.Spec{Datasets: []sweep.Dataset{{Name: "none", Generate: "ssin"}}}
	if got := named.ShownNotes(notes); !slices.Equal(got, notes) {
		t.Errorf("a data set of that name gave %q", got)
	}
}
