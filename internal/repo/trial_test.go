package repo

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func TestFindTrial(t *testing.T) {
	l, data := &Repo{Store: Must(artifacts.Open(t.TempDir()))(t)}, sweep.Data{Hash: "h"}
	// Run i has the seeds i and i+1, and the sweeps' names sort against their times.
	const runs = 40
	var ids []string
	for i := range runs {
		spec := &sweep.Spec{Datasets: []sweep.Dataset{{Name: "unread"}, {Name: fmt.Sprint("d", i)}}, Seeds: []int64{int64(i), int64(i + 1)}}
		run := &Run{Run: protocol.Run{Project: "p", Name: fmt.Sprint("s", 9-i%7), ID: RunID(time.Unix(int64(i), 0), "a")}, Spec: spec}
		Check(t, l.Submit(t.Context(), run, []*dataset.Info{nil, {Name: fmt.Sprint("d", i), Data: data}}))
		ids = append(ids, spec.TrialsOf(data, nil)[0].ID)
	}
	for i, id := range ids {
		for _, prefix := range []string{id, strings.ToUpper(id[:6])} {
			if got := Must(l.FindTrial(t.Context(), "p", prefix))(t); got.ID != id || got.Dataset != 1 || got.Info.Name != fmt.Sprint("d", i) {
				t.Fatalf("%s is of run %d, and was found in %+v", prefix, i, got.Info)
			}
		}
	}
	refuses := func(project, prefix, want string) {
		if _, err := l.FindTrial(t.Context(), project, prefix); !errors.Is(err, ErrUnknown) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", prefix, err, want)
		}
	}
	refuses("q", ids[0], `in project "q"`)
	refuses("p", "", "hexadecimal")
	refuses("p", "../x", "hexadecimal")
	slices.Sort(ids)
	for i := 1; i < runs; i++ {
		if ids[i][0] == ids[i-1][0] {
			refuses("p", ids[i][:1], "ambiguous")
		}
	}
}
