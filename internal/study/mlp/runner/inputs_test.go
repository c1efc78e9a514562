package runner

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// Admission relies on this: trials share their rows exactly where their costs say so.
func TestConcurrentTrialsUseOneCopyOfTheirInputs(t *testing.T) {
	b := newBench(t, blobs(150, 21))
	b.runner.repo.Cache = cache.New(0) // it holds only what is in use
	var trials []sweep.Trial
	for _, method := range []string{"pcsinit", "pcsinit-act", "pcsinit-sub", "pca-nn", "raw-mlp", "zca-mlp", "zca-mlp, variance: 0.5"} {
		trials = append(trials, b.trial("epochs: 1, method: "+method))
	}
	var slots errgroup.Group
	runners := make([]*Runner, len(trials))
	for i, trial := range trials {
		r := New(b.runner.repo)
		runners[i] = r
		slots.Go(func() error {
			_, _, err := r.Run(t.Context(), trial, r.repo.Checkpoints(trial.ID, trial.ID, time.Hour))
			return err
		})
	}
	Check(t, slots.Wait())
	inputsOf := func(i int) string {
		return declared.Study.Estimate(trials[i].Params, study.Shape{Train: 105, HeldOut: 45, Features: 21, Classes: 3}).Inputs
	}
	copies := map[*float32]bool{}
	for i, r := range runners {
		copies[&r.last.inputs.train.X[0]] = true
		for j, other := range runners[:i] {
			if shared := r.last.inputs == other.last.inputs; shared != (inputsOf(i) == inputsOf(j)) {
				t.Errorf("%v and %v share their inputs: %t", trials[i].Params, trials[j].Params, shared)
			}
		}
	}
	if len(copies) != 2 {
		t.Errorf("%d copies, want a standardised and a whitened one", len(copies))
	}
}

// stream makes the bench's table stay in the store, with room for a few rows.
func (b *bench) stream() {
	_, err := cache.Get(b.runner.repo.Cache, "table "+b.data.Hash, func() (*repo.Table, int, error) {
		table, err := b.runner.repo.Table(context.Background(), b.data.Hash, 2000)
		return table, 0, err
	})
	Check(b.t, err)
}

func TestStreamingChangesNoBit(t *testing.T) {
	held, streamed := newBench(t, blobs(150, 21)), newBench(t, blobs(150, 21))
	streamed.stream()
	held.keys, streamed.keys = "split: {validation: 0.2}", "split: {validation: 0.2}"
	for _, method := range []string{"pcsinit", "pcsinit-sub", "zca-mlp"} {
		want, wantModel := held.run("epochs: 2, noise: 0.5, method: " + method)
		got, gotModel := streamed.run("epochs: 2, noise: 0.5, method: " + method)
		if !reflect.DeepEqual(without(got, "seconds"), without(want, "seconds")) || !reflect.DeepEqual(gotModel, wantModel) {
			t.Errorf("%s differs", method)
		}
	}
}

func TestAStreamThatBreaksGivesNoResult(t *testing.T) {
	b := newBench(t, blobs(150, 21))
	b.stream()
	b.run("epochs: 1, method: pcsinit")
	Check(t, b.runner.repo.Store.Put(t.Context(), artifacts.DataBlockKey(b.data.Hash, 0), strings.NewReader("spoilt"), 6))
	// Each needs the table at another step: the scaler, a decomposition, the inputs.
	for _, params := range []string{"method: pcsinit, noise: 1", "method: pcsinit-sub", "method: zca-mlp"} {
		if _, _, err := b.attempt(t.Context(), params, nil); !errors.Is(err, artifacts.ErrUnusable) {
			t.Errorf("%s: got %v", params, err)
		}
	}
}
