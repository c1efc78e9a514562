package search

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestFront(t *testing.T) {
	got := Front([][]float64{{1, 3}, {2, 2}, {2, 3}, {1, 3}, {math.Inf(1), 0}, {math.NaN(), 1}})
	if want := []bool{true, true, false, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARowLiesOneDeeperThanAllThatDominateIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		metrics := rapid.IntRange(1, 4).Draw(t, "metrics")
		row := rapid.SliceOfN(rapid.SampledFrom([]float64{-1, 0, 1, 2, math.Inf(1)}), metrics, metrics)
		rows := rapid.SliceOfN(row, 0, 30).Draw(t, "rows")
		got := depths(rows)
		for i := range rows {
			want := 0
			for j := range rows {
				if dominates(rows[j], rows[i]) {
					want = max(want, got[j]+1)
				}
			}
			if got[i] != want {
				t.Fatalf("row %d has depth %d, want %d", i, got[i], want)
			}
		}
	})
}

func TestStandingGoesByFeasibilityThenFrontThenRoom(t *testing.T) {
	observe := func(first, second, excess float64) Observation {
		return Observation{Loss: first, Others: []float64{second}, Excess: []float64{excess, -9}}
	}
	ranked := byStanding([]Observation{
		observe(10, 0, -1), observe(3, 7, -1), observe(1, 9, -1), observe(0, 10, 0), // the front
		observe(11, 11, -1),
		observe(-1, -1, 0.5), observe(-2, -2, 3),
		{Loss: math.Inf(1)},
		{Loss: math.NaN()},
	})
	if !math.IsInf(ranked[7].Loss, 1) || !math.IsNaN(ranked[8].Loss) {
		t.Errorf("the standings are %v", ranked)
	}
	for i := range 7 {
		if ranked[i].Loss >= ranked[i+1].Loss {
			t.Errorf("observation %d has %v, and the next %v", i, ranked[i].Loss, ranked[i+1].Loss)
		}
	}
}

func TestAConstraintThatHoldsLeavesTPEAsItIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := sampler("tpe", rapid.Int64().Draw(t, "seed"))
		constrained := observeAll(x, mixed, 22, func(p Point) Observation {
			return Observation{Loss: mixedLoss(p), Excess: []float64{-p[3]}}
		})
		if !slices.Equal(keys(constrained), keys(run(x, mixed, 22, mixedLoss))) {
			t.Fatal("the constraint changed the search")
		}
	})
}
