package scheduler_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/scheduler"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/study/mlp"
	. "github.com/pcsweep/pcsweep/internal/testenv"
)

var parkinson = study.Shape{Train: 529, HeldOut: 227, Features: 753, Classes: 2}

func planFor(t Fataler, slots int, text string) *scheduler.Plan {
	s := scheduler.New(parse(t, text), data)
	s.PoolSize = slots
	return s.Plan(mlp.Study, "parkinson", parkinson)
}

func TestAFamilyComputesEachFrozenEpochOnce(t *testing.T) {
	const file = "seeds: 2\nparams: {method: [pca-nn, pcsinit], freeze: [200, 20, 150, 50, 100]}"
	const frozen = 2 * (200 + 20 + 150 + 50 + 100 + 200)
	plan := planFor(t, 2, file)
	if _, shared := plan.Epochs(mlp.Epochs); frozen-shared != 400 || len(plan.Train) != 2 {
		t.Errorf("%d packs compute %d frozen epochs", len(plan.Train), frozen-shared)
	}
	if packs := planFor(t, 2, "device: cuda\n"+file).Train; packs[0].SharedEpochs != 0 {
		t.Error("trials that train at once cannot go on from each other")
	}
}

// finish is when the last of some slots is done, if each takes the next pack.
func finish(packs []scheduler.Pack, slots int) float64 {
	busy := make([]float64, slots)
	for _, p := range packs {
		busy[slices.Index(busy, slices.Min(busy))] += p.Seconds
	}
	return slices.Max(busy)
}

func TestTreesAreSpreadOverTheSlots(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(name string, values ...int) string {
			drawn := rapid.SliceOfNDistinct(rapid.SampledFrom(values), 1, len(values), rapid.ID).Draw(t, name)
			return fmt.Sprintf("%s: %s", name, Must(json.Marshal(drawn))(t))
		}
		file := fmt.Sprintf("seeds: %d\nparams: {method: [pcsinit, pca-nn, raw-mlp], %s, %s}",
			rapid.IntRange(1, 5).Draw(t, "seeds"), some("freeze", 0, 10, 30, 100, 150), some("epochs", 50, 100, 200))
		slots := rapid.IntRange(1, 40).Draw(t, "slots")
		plan := planFor(t, slots, file)

		var alone []scheduler.Pack
		var longest float64
		seen := map[string]bool{}
		for _, pack := range plan.Train {
			for _, item := range pack.Items {
				seen[item.ID] = true
				alone = append(alone, scheduler.Pack{Seconds: mlp.Study.Estimate(item.Params, parkinson).Seconds})
				longest = max(longest, alone[len(alone)-1].Seconds)
			}
		}
		if len(seen) != len(alone) || len(seen) != plan.Trials.Total {
			t.Fatalf("%d trials are planned %d times, of %d", len(seen), len(alone), plan.Trials.Total)
		}
		// The order of packs alone can move the end by a trial.
		if shared, apart := finish(plan.Train, slots), finish(alone, slots); shared > apart+longest {
			t.Fatalf("sharing takes %.2f s, and trials on their own %.2f s", shared, apart)
		}
	})
}
