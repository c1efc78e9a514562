package search

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTheRulesRungs(t *testing.T) {
	for rule, want := range map[Rule][]int{ASHA{2, 3}: {2, 6, 18, 54, 162, 486, 1458, 4374, 13122, 39366}, Median{2}: {2, 4, 6, 8, 10, 12, 15, 18, 22, 27}} {
		for i, epoch := range want {
			if rule.Rung(i) != epoch || rule.Rung(99) <= epoch {
				t.Errorf("%v has rung %d at %d", rule, i, rule.Rung(i))
			}
		}
	}
}

func TestARuleLetsItsShareThroughAndNeverStopsTheBest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(4, 40).Draw(t, "trials")
		factor := rapid.IntRange(2, 5).Draw(t, "factor")
		for rule, share := range map[Rule]int{ASHA{1, factor}: factor, Median{1}: 2} {
			passed := 0
			for own := range n {
				var rivals [][]float64
				for other := range n {
					if other != own {
						rivals = append(rivals, []float64{float64(other), -1})
					}
				}
				if !rule.Stops([]float64{float64(own)}, rivals) {
					passed++
				} else if own == 0 {
					t.Fatalf("%v stops the best", rule)
				}
			}
			if want := (n + share - 1) / share; passed != want || rule.Stops([]float64{1}, slices.Repeat([][]float64{{1}}, n)) {
				t.Fatalf("%v lets %d of %d through, or breaks a tie", rule, passed, n)
			}
		}
	})
}

func TestARaceJudgesByPairedDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var plain, shifted [][]float64
		for _, behind := range []float64{0, 0.001, 0.002, 0.003, 0.004, 5} {
			own := []float64{behind + r.NormFloat64()/10, behind + r.NormFloat64()/10, behind + r.NormFloat64()/10}
			plain = append(plain, own)
			shifted = append(shifted, []float64{own[0] + 64, own[1] - 64, own[2]}) // seeds that differ far more than configurations do
		}
		contends := Contenders(plain, 10)
		if !slices.Equal(contends, Contenders(shifted, 10)) || contends[5] || !slices.Contains(contends, true) {
			t.Fatalf("got %v", contends)
		}
		if slices.Contains(Contenders(plain, 3), true) {
			t.Fatal("one that has all its seeds races on")
		}
	})
}
