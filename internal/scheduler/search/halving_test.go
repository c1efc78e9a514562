package search

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestRungs(t *testing.T) {
	for full, want := range map[int][]int{200: {10, 30, 90, 200}, 90: {10, 30, 90}, 11: {10, 11}} {
		if got := (Halving{10, 3}).Rungs(full); !slices.Equal(got, want) {
			t.Errorf("up to %d: %v", full, got)
		}
	}
}

func TestPromotionTakesTheBestShareAndItsTies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		losses := rapid.SliceOfN(rapid.SampledFrom([]float64{-1, 0, 0.5, 1, 2, 3, math.Inf(1)}), 1, 30).Draw(t, "losses")
		h := Halving{Factor: rapid.IntRange(2, 5).Draw(t, "factor")}
		places := int(math.Ceil(float64(len(losses)) / float64(h.Factor)))
		for i, promoted := range h.Promote(losses) {
			better := len(slices.DeleteFunc(slices.Clone(losses), func(other float64) bool { return other >= losses[i] }))
			if promoted != (better < places && !math.IsInf(losses[i], 1)) {
				t.Fatalf("with %d better for %d places, promoted is %v", better, places, promoted)
			}
		}
	})
}
