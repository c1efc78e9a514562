package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/protocol"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/repo/inventory"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// recording notes the keys that are written, without waiting for the disk.
type recording struct {
	artifacts.Walker
	written map[string]bool
	deletes *atomic.Int64 // that will still succeed
}

func (r recording) write(t *rapid.T, key string) {
	if r.written[key] = true; artifacts.CheckBundle(t.Context(), r, key) != nil {
		Check(t, artifacts.WriteBundle(t.Context(), r, key, artifacts.Bundle{"status": "ok"}, artifacts.KeepFirst))
	}
}

func (r recording) document(t *rapid.T, key string, value any) {
	r.written[key] = true
	Check(t, artifacts.WriteJSON(t.Context(), r, key, value, artifacts.KeepFirst))
}

var errCut = errors.New("cut short")

func (r recording) Delete(ctx context.Context, key string) error {
	if r.deletes.Add(-1) < 0 {
		return errCut
	}
	return r.Walker.Delete(ctx, key)
}

// store draws a run and stores what it would.
func (r recording) store(t *rapid.T, at protocol.Run) {
	text := fmt.Sprintf("datasets: [heart]\nseeds: %d\nkeep_models: %t\nparams: {method: pca-nn, epochs: %s}",
		rapid.IntRange(1, 2).Draw(t, "seeds"), rapid.Bool().Draw(t, "models"), rapid.SampledFrom([]string{"1", "2", "[1, 2]"}).Draw(t, "epochs"))
	run := &repo.Run{Run: at, Spec: Must(sweep.Parse("s", []byte(text), registry.Vocabulary()))(t)}
	data := sweep.Data{Hash: sweep.Digest(rapid.SampledFrom([]string{"a", "b"}).Draw(t, "data"))}
	r.document(t, run.Keys().Manifest(), run)
	r.document(t, run.Keys().Dataset(0), dataset.Info{Data: data})
	r.document(t, run.Keys().Outcome(), repo.Ended{Outcome: protocol.Outcome{Trials: protocol.Counts{Total: 1, Computed: 1}}})
	r.write(t, artifacts.DataKey(data.Hash))
	r.write(t, artifacts.DataBlockKey(data.Hash, 0))
	for c := range run.Spec.Configs() {
		for _, trial := range run.Spec.TrialsOf(data, c) {
			if r.write(t, artifacts.TrialKey(trial.ID)); run.Spec.KeepModels {
				r.write(t, artifacts.ModelKey(trial.ID))
			}
		}
	}
}

func runID(i int) string { return repo.RunID(time.Unix(int64(i), 0), "a") }

func TestRemovalLeavesExactlyWhatTheOthersWrote(t *testing.T) {
	folder := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		store, deletes := Must(artifacts.Open(folder()))(t).(artifacts.Walker), &atomic.Int64{}
		oneRun, want := rapid.SampledFrom([]string{"", runID(0)}).Draw(t, "run"), map[string]bool{}
		for i := range rapid.IntRange(1, 4).Draw(t, "runs") {
			at, written := protocol.Run{Project: "p", Name: "a", ID: runID(i)}, want
			if i > 0 {
				at.Project, at.Name = rapid.SampledFrom([]string{"p", "q"}).Draw(t, "project"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "name")
			}
			if at.Project == "p" && at.Name == "a" && (oneRun == "" || i == 0) {
				written = map[string]bool{}
			}
			recording{store, written, deletes}.store(t, at)
		}
		// A first attempt may be cut short anywhere.
		for _, budget := range []int64{rapid.Int64Range(0, 12).Draw(t, "deletes"), 1000} {
			deletes.Store(budget)
			held := Must(inventory.Take(t.Context(), &repo.Repo{Store: recording{store, nil, deletes}}))(t)
			err := Must(held.Without(held.Sweeps[0], oneRun))(t).Apply(t.Context())
			if !errors.Is(err, errCut) {
				Check(t, err)
				break
			}
		}
		var left []string
		Check(t, store.Walk(t.Context(), func(o artifacts.Object) error {
			left = append(left, o.Key)
			return nil
		}))
		if slices.Sort(left); !slices.Equal(left, slices.Sorted(maps.Keys(want))) {
			t.Fatalf("left %v, want %v", left, want)
		}
	})
}
