package inventory_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
	"github.com/pcsweep/pcsweep/internal/repo/segment"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

var heart = &dataset.Info{Name: "heart", Data: sweep.Data{Hash: sweep.Digest("heart")}}

// runSweep stores what a run of some seeds would. It reuses what it finds, unless it recomputes.
func runSweep(t *rapid.T, l *repo.Repo, number int, name string) *repo.Run {
	seeds := rapid.SampledFrom([]string{"[0]", "[0, 1]", "[1, 2]", "[0, 1, 2, 3]"}).Draw(t, "seeds")
	text := fmt.Sprintf("datasets: [heart]\nseeds: %s\nparams: {method: pca-nn}", seeds)
	run := repotest.Run(number, Must(sweep.Parse("s", []byte(text), registry.Vocabulary()))(t))
	run.Name = name
	run.Recompute = rapid.Bool().Draw(t, "recompute")
	Check(t, l.Submit(t.Context(), run, []*dataset.Info{heart}))

	w := Must(l.Workspace(t.Context(), run, heart.Data.Hash, "", l.NewWriter(run, heart.Data.Hash)))(t)
	for _, id := range Must(l.Part(t.Context(), run, heart))(t).Unfinished() {
		Check(t, w.Save(t.Context(), id, &trial.Result{Status: trial.OK}, artifacts.Bundle{"weights": []float32{1}}))
	}
	w.Flush(t.Context())
	Must(w.Wait(t.Context()))(t)
	if rapid.Bool().Draw(t, "ended") { // or else its journal is still empty
		counts := Must(l.Close(t.Context(), run, func(*repo.Part) {}))(t)
		Check(t, l.End(t.Context(), run, protocol.Outcome{Status: protocol.Completed, Trials: counts}))
	}
	return run
}

// authors returns the run that computed each of a run's results, and fails if it lacks one or its model.
func authors(t *rapid.T, l *repo.Repo, run *repo.Run) map[string]string {
	part := Must(l.Part(t.Context(), run, heart))(t)
	found := map[string]string{}
	for _, tr := range part.Trials() {
		result := Must(part.Results(t.Context(), tr.ID))(t)[0]
		if result != nil {
			found[tr.ID] = result.Run
		} else {
			t.Fatalf("run %s has lost seed %d", run.ID, tr.Seed)
		}
		Must(Must(part.Records(t.Context()))(t).Model(t.Context(), tr.ID))(t)
	}
	return found
}

func TestRemovalKilledAnywhereSparesTheOthersRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store := repotest.NewMemory()
		l := &repo.Repo{Store: store}
		runSweep(t, l, 0, "gone")
		var kept []*repo.Run
		for i := range rapid.IntRange(0, 3).Draw(t, "runs") {
			if run := runSweep(t, l, i+1, rapid.SampledFrom([]string{"gone", "kept"}).Draw(t, "name")); run.Name == "kept" {
				kept = append(kept, run)
			}
		}
		var want []map[string]string
		needed := map[string]bool{}
		for _, run := range kept {
			want = append(want, authors(t, l, run))
			for id := range want[len(want)-1] {
				needed[id] = true
			}
		}

		store.KillAfter(rapid.IntRange(0, 15).Draw(t, "changes"))
		for err := repotest.ErrKilled; errors.Is(err, repotest.ErrKilled); {
			held := Must(inventory.Take(t.Context(), l))(t)
			err = Must(held.Without(held.Sweeps[0], ""))(t).Apply(t.Context())
			store.Revive()
			if !errors.Is(err, repotest.ErrKilled) {
				Check(t, err)
			}
			for i, run := range kept {
				if got := authors(t, l, run); !maps.Equal(got, want[i]) {
					t.Fatalf("run %s had the results of %v, and has those of %v", run.ID, want[i], got)
				}
			}
		}

		partition := l.Partition(repo.PartitionID("mlp", heart.Data.Hash))
		for name := range Must(partition.Segments(t.Context()))(t) {
			entries := Must(partition.Contents(t.Context(), name))(t)
			if i := slices.IndexFunc(entries, func(e segment.Entry) bool { return !needed[e.Key.ID()] }); i >= 0 {
				t.Fatalf("%v is left", entries[i])
			}
		}
		if problems := Must(inventory.Check(t.Context(), store, false))(t).Problems; len(problems) > 0 || kept == nil && store.Keys() != nil {
			t.Fatalf("found %q in %v", problems, store.Keys())
		}
	})
}
