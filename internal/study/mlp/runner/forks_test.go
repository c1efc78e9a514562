package runner

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/artifacts"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/internal/trial"
)

// forking runs a trial that leaves its states for the next, and returns how many epochs it took over.
func (b *bench) forking(t sweep.Trial, keep bool) (*trial.Result, artifacts.Bundle, int) {
	checkpoints := b.runner.repo.Checkpoints(t.ID, t.ID, time.Hour)
	checkpoints.Followed = true
	checkpoints.Keep = keep
	result, model, err := b.runner.Run(b.t.Context(), t, checkpoints)
	Check(b.t, err)
	return result, model, checkpoints.Inherited
}

// untimed prints all of a result that does not depend on the clock.
func untimed(r *trial.Result) string {
	values := maps.Clone(r.Values)
	epochs := maps.Clone(r.Epochs)
	maps.DeleteFunc(values, func(name string, _ any) bool { return strings.HasSuffix(name, "_seconds") })
	delete(epochs, "train_seconds")
	return fmt.Sprint(r.Status, r.Error, values, epochs, r.Predictions)
}

func TestATrialInATreeHasTheBitsOfOneAlone(t *testing.T) {
	b := newBench(t, blobs(60, 5))
	b.keys = "split: {validation: 0.3}"
	inherited := 0
	rapid.Check(t, func(t *rapid.T) {
		common := rapid.SampledFrom([]string{
			"learning_rate: 0.01", "learning_rate: 1e30", "dropout: 0.3", "schedule: cosine", "schedule: step, schedule_epochs: 6",
			"patience: 1, learning_rate: 0.3", "optimizer: sgd, weight_decay: 0.1", "freeze_rule: plateau, learning_rate: 1e-9",
		}).Draw(t, "common")
		var trials []sweep.Trial
		for range rapid.IntRange(2, 7).Draw(t, "trials") {
			next := b.trial(fmt.Sprintf("%s, hidden_layers: 1, method: %s, freeze: %d, epochs: %d, reset_adam: %t", common,
				rapid.SampledFrom([]string{"pcsinit", "pcsinit", "pca-nn", "pcsinit-act", "raw-mlp"}).Draw(t, "method"),
				rapid.SampledFrom([]int{0, 2, 4, 13}).Draw(t, "freeze"), rapid.SampledFrom([]int{2, 5, 14}).Draw(t, "epochs"), rapid.Bool().Draw(t, "reset")))
			trials = append(trials, b.runner.repo.Run.Spec.WithSeed(next, int64(rapid.IntRange(0, 4).Draw(t, "seed")/4)))
		}
		if rapid.Bool().Draw(t, "in the scheduler's order") {
			slices.SortFunc(trials, func(a, b sweep.Trial) int { return declared.PathOf(a.Params).Compare(declared.PathOf(b.Params)) })
		}

		b.runner = New(b.runner.repo)
		var results []*trial.Result
		var models []artifacts.Bundle
		for _, next := range trials {
			result, model, epochs := b.forking(next, false)
			results = append(results, result)
			models = append(models, model)
			inherited += epochs
		}
		// Only now, so that it shows if a later trial has changed an earlier one's result.
		for i, next := range trials {
			b.runner = New(b.runner.repo)
			want, model, _ := b.forking(next, false)
			if untimed(results[i]) != untimed(want) || !reflect.DeepEqual(models[i], model) {
				t.Fatalf("%v gave\n%s, and alone\n%s", next.Params, untimed(results[i]), untimed(want))
			}
		}
	})
	if inherited == 0 {
		t.Error("no trial took over an epoch")
	}
}

func TestATrialIsChargedForTheEpochsThatItTakesOver(t *testing.T) {
	b := newBench(t, blobs(60, 5))
	first, _, _ := b.forking(b.trial("method: pcsinit, freeze: 3, epochs: 9"), false)
	second, _, inherited := b.forking(b.trial("method: pca-nn, epochs: 9"), false)
	times := second.Epochs["train_seconds"]
	if inherited != 3 || !slices.Equal(times[:3], first.Epochs["train_seconds"][:3]) || !slices.IsSorted(times) || second.Values["train_seconds"] != times[8] {
		t.Errorf("it took over %d epochs, and has the times %v", inherited, times)
	}

	// This one has no epoch of its own.
	same := b.trial("method: pcsinit, freeze: 20, epochs: 9")
	third, _, inherited := b.forking(same, true)
	kept := Must(b.runner.repo.Checkpoints(same.ID, same.ID, time.Hour).LoadLast(t.Context(), 9))(t)
	if inherited != 9 || third.Values["train_seconds"] != times[8] || kept == nil {
		t.Errorf("it took over %d epochs, took %v s, and kept a checkpoint: %t", inherited, third.Values["train_seconds"], kept != nil)
	}
}
