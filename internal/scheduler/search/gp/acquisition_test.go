package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"pgregory.net/rapid"
)

// The density at z is divided out of the integrals, so that they cannot underflow.
func TestLogarithmsEqualQuadratureFarIntoTheTail(t *testing.T) {
	n := Normal{Mean: 1, Deviation: 2}
	for _, z := range []float64{9, 3, 0, -1, -10, tail + 0.1, tail - 0.1, -100, -1e4} {
		integral := func(power float64) float64 {
			f := func(s float64) float64 { return math.Pow(s, power) * math.Exp(z*s-s*s/2) }
			return logDensity(z) + math.Log(quad.Fixed(f, 0, 40/max(-z, 1), 200, nil, 0))
		}
		limit := n.Mean + z*n.Deviation
		if got, want := n.LogBelow(limit), integral(0); math.Abs(got-want) > 1e-6 {
			t.Errorf("at z = %v the log probability is %v, want %v", z, got, want)
		}
		if got, want := n.LogImprovement(limit), math.Log(n.Deviation)+integral(1); math.Abs(got-want) > 1e-6 {
			t.Errorf("at z = %v the log improvement is %v, want %v", z, got, want)
		}
	}
}

// dominatedCells counts the cells of a grid, of side 5, whose lowest corner is nowhere below some point.
func dominatedCells(points [][]float64, metrics int) (count float64) {
	for cell := range int(math.Pow(5, float64(metrics))) {
		covers := func(p []float64) bool {
			digits := cell
			for _, v := range p {
				if v > float64(digits%5) {
					return false
				}
				digits /= 5
			}
			return true
		}
		if slices.ContainsFunc(points, covers) {
			count++
		}
	}
	return count
}

func TestACertainPointGainsTheCellsThatItAloneDominates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		metrics := rapid.IntRange(2, 4).Draw(t, "metrics")
		point := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 2, 3, 4}), metrics, metrics)
		front := rapid.SliceOfN(point, 1, 8).Draw(t, "front")
		p := point.Draw(t, "new")
		var predictions []Normal
		for _, v := range p {
			predictions = append(predictions, Normal{v, 1e-12})
		}
		h := NewHypervolume(slices.Repeat([]*Model{{}}, metrics), front, slices.Repeat([]float64{5}, metrics))
		want := dominatedCells(append(front, p), metrics) - dominatedCells(front, metrics)
		if got := math.Exp(h.LogImprovement(predictions)); math.Abs(got-want) > 1e-8 {
			t.Fatalf("the gain is %v, want %v", got, want)
		}
	})
}

// Against one point, the gain is the volume up to the reference, less the part that the point has already.
func TestAnUncertainPointGainsWhatTheFormulaSays(t *testing.T) {
	a := Normal{0.5, 1}
	b := Normal{1.5, 0.3}
	shared := (a.improvement(3) - a.improvement(1)) * (b.improvement(4) - b.improvement(2))
	want := a.improvement(3)*b.improvement(4) - shared
	h := NewHypervolume([]*Model{{}, {}}, [][]float64{{1, 2}}, []float64{3, 4})
	if got := math.Exp(h.LogImprovement([]Normal{a, b})); math.Abs(got-want) > 1e-12 {
		t.Errorf("the gain is %v, want %v", got, want)
	}
}
