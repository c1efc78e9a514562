package kernel

import "math"

const (
	beta1   = 0.9
	beta2   = 0.999
	epsilon = 1e-8
)

// AdamStep holds the factors of one Adam step. Assembly reads them by position.
//
// Gradients and moments below the three limits would soon turn denormal, which
// is slow. They are far too small beside epsilon to move a weight.
type AdamStep struct {
	keep1, take1, keep2, take2 float32
	rate, rootScale, epsilon   float32
	leastG, leastM, leastV     float32
}

// NewAdamStep returns the factors for step t, counted from 1.
func NewAdamStep(learningRate float64, t int) AdamStep {
	first, rootScale := AdamCorrections(t)
	return AdamStep{
		keep1: beta1, take1: 1 - beta1, keep2: beta2, take2: 1 - beta2,
		rate:      float32(learningRate / first),
		rootScale: float32(rootScale),
		epsilon:   epsilon,
		leastG:    0x1p-50, leastM: 0x1p-90, leastV: 0x1p-120,
	}
}

// AdamSettles is a step from which both corrections are exactly 1.
const AdamSettles = 38000

// AdamCorrections returns 1 − β₁ᵗ and 1/√(1 − β₂ᵗ).
func AdamCorrections(t int) (first, rootScale float64) {
	return 1 - math.Pow(beta1, float64(t)), 1 / math.Sqrt(1-math.Pow(beta2, float64(t)))
}
