package repo_test

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study/registry"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/testenv/repotest"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// distant counts the requests for segments.
type distant struct {
	*repotest.Memory
	requests atomic.Int64
}

func (s *distant) Get(ctx context.Context, key string) (io.ReadCloser, int64, error) {
	if strings.HasPrefix(key, artifacts.SegmentsFolder) {
		s.requests.Add(1)
	}
	return s.Memory.Get(ctx, key)
}

func TestAWalkOverManySeedsReadsEachSegmentOnce(t *testing.T) {
	const seeds = 40
	store := &distant{Memory: repotest.NewMemory()}
	l := &repo.Repo{Store: store}
	file := "datasets: [{name: d, from: heart}]\nseeds: " + strconv.Itoa(seeds) + "\nparams: {method: pca-nn, epochs: {from: 1, to: 110, step: 1}}"
	spec := Must(sweep.Parse("s.yaml", []byte(file), registry.Vocabulary()))(t)
	j := journalled{t, l, repotest.Run(1, spec)}
	Check(t, l.Submit(t.Context(), j.run, []*dataset.Info{info}))
	var segments []string
	for seed := range seeds {
		w := repotest.Workspace(t, l, j.run, info.Data.Hash)
		for c := range spec.Configs() {
			id := spec.TrialsOf(info.Data, c)[seed].ID
			Check(t, w.Save(t.Context(), id, &trial.Result{Status: trial.OK, Note: id}, nil))
		}
		segments = append(segments, repotest.Upload(t, w)...)
	}
	j.record(repo.Turn{Attempt: 1}, segments)
	part := Must(l.Part(t.Context(), j.run, info))(t)
	walk := func() (found int) {
		Check(t, part.Walk(t.Context(), func(entries []repo.Entry) error {
			for _, e := range entries {
				if e.Result != nil && e.Result.Note == e.ID {
					found++
				}
			}
			return nil
		}))
		return found
	}

	store.requests.Store(0)
	if found := walk(); found != spec.Trials() || int(store.requests.Load()) != len(segments) {
		t.Errorf("%d of %d results, in %d requests for %d segments", found, spec.Trials(), store.requests.Load(), len(segments))
	}
	keys := slices.DeleteFunc(store.Keys(), func(key string) bool { return !strings.HasPrefix(key, artifacts.SegmentsFolder) })
	Check(t, store.Delete(t.Context(), keys[0]))
	if found := walk(); found >= spec.Trials() || found < spec.Trials()-110 {
		t.Errorf("without one segment, %d of %d results", found, spec.Trials())
	}
}
