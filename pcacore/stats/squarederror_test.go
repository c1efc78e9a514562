package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSquaredErrorByHand(t *testing.T) {
	var s SquaredError
	if rows, parts := s.Decompose(); rows != 0 || !math.IsNaN(parts.Loss) {
		t.Errorf("nothing gave %d rows and %v", rows, parts)
	}
	const offset = 1e9 // which a sum of squares about 0 would not survive
	s.Add(4, offset, offset+1)
	s.Add(4, offset, offset+3)
	s.Add(1, 0, 100) // held out only once
	rows, parts := s.Decompose()
	near(t, "parts", []float64{float64(rows), parts.Loss, parts.Bias, parts.Variance}, []float64{1, 5, 3, 2})
}

// With only two seeds, the square of the mean error would be too large by half the variance.
func TestSquaredErrorIsUnbiasedWithTwoSeeds(t *testing.T) {
	const bias, deviation = 1.0, 2.0
	rng := rand.New(rand.NewPCG(1, 2))
	var s SquaredError
	for i := range 200_000 {
		s.Add(i/2, 0, bias+deviation*rng.NormFloat64())
	}
	// Each part has a standard error below 0.02.
	if _, parts := s.Decompose(); math.Abs(parts.Bias-bias*bias) > 0.1 || math.Abs(parts.Variance-deviation*deviation) > 0.1 {
		t.Errorf("got %+v", parts)
	}
}
