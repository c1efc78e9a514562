package search

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
)

func TestUnscrambledSobolEqualsSciPy(t *testing.T) {
	var want map[int][len(directions)]float64
	if testenv.Reference(t, "sobol.json", &want); len(want) == 0 {
		t.Fatal("no reference points")
	}
	for d := range directions {
		a := newAxis(d)
		for index, p := range want {
			if got := a.at(index) * (1 << 20); got != p[d] {
				t.Fatalf("point %d, dimension %d: %v, want %v", index, d, got, p[d])
			}
		}
	}
}

// 2^m points put one into each of 2^m slices of any axis, and into each box of that area on the first two.
func TestScrambledSobolIsBalanced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := rapid.IntRange(1, 7).Draw(t, "m")
		s := slices.Repeat(Space{{Choices: 1 << m}}, len(directions)+2)
		points := sampler("sobol", rapid.Int64().Draw(t, "seed")).Propose(s, nil, 1<<m)
		cells := func(cell func(Point) [2]int) int {
			hit := map[[2]int]bool{}
			for _, p := range points {
				hit[cell(p)] = true
			}
			return len(hit)
		}
		for d := range directions {
			if n := cells(func(p Point) [2]int { return [2]int{int(p[d])} }); n != 1<<m {
				t.Fatalf("dimension %d has %d slices filled", d, n)
			}
		}
		for k := range m {
			if n := cells(func(p Point) [2]int { return [2]int{int(p[0]) >> k, int(p[1]) >> (m - k)} }); n != 1<<m {
				t.Fatalf("%d boxes of shape %d are filled", n, k)
			}
		}
	})
}
