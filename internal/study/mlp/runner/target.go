package runner

import (
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// targetScale standardises a regression's targets, so that one learning rate suits any unit.
type targetScale struct{ mean, deviation float64 }

func fitTargetScale(targets []float64, train []int) *targetScale {
	scaler := pca.FitScaler(pca.Rows{N: len(train), P: 1, Read: func(i int, dst []float64) { dst[0] = targets[train[i]] }})
	s := &targetScale{mean: scaler.Mean[0], deviation: scaler.Deviation[0]}
	if s.deviation == 0 {
		s.deviation = 1
	}
	return s
}

func (s *targetScale) standardise(target float64) float32 {
	return float32((target - s.mean) / s.deviation)
}

// loss returns a mean squared error of standardised targets in the target's own units.
func (s *targetScale) loss(standardised float64) float64 {
	return standardised * s.deviation * s.deviation
}

// rescale returns a network whose output is in the target's own units, though still without its mean.
func (s *targetScale) rescale(n mlp.Network) mlp.Network {
	n = slices.Clone(n)
	last := &n[len(n)-1]
	last.Weights = scaled(last.Weights, s.deviation)
	last.Bias = scaled(last.Bias, s.deviation)
	return n
}

func scaled(values []float32, factor float64) []float32 {
	products := make([]float32, len(values))
	for i, x := range values {
		products[i] = float32(float64(x) * factor)
	}
	return products
}
