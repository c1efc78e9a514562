package gp

import (
	"math"
	"slices"
)

const (
	fitSteps  = 18
	warpEvery = 6 // steps, the warp is chosen anew

	// The priors are log-normal: a median, and the deviation of the logarithm.
	typicalLength = 0.3
	lengthSpread  = 1.0
	typicalNugget = 1e-4
	nuggetSpread  = 4.0
	leastNugget   = 1e-10 // less would let rounding errors show
)

// hyperparameter is a logarithm with a normal prior, and the state of its ascent by Rprop (Riedmiller and Braun, 1993).
// Rprop heeds only the gradient's sign, so it needs no line search, and a fit takes a fixed time.
type hyperparameter struct {
	centre, spread float64 // of the prior
	low, high      float64
	step           float64
	lastSlope      float64
}

// ascend returns the next value, given the slope of the likelihood.
func (h *hyperparameter) ascend(value, slope float64) float64 {
	slope -= (value - h.centre) / (h.spread * h.spread)
	if slope*h.lastSlope < 0 { // it has passed the top
		h.step *= 0.5
	} else {
		h.step *= 1.2
	}
	h.step = min(h.step, 3)
	h.lastSlope = slope
	return min(max(value+math.Copysign(h.step, slope), h.low), h.high)
}

// hyperparameters are in the order of likelihood.set.
func hyperparameters(features int) []hyperparameter {
	// Distances grow with the root of the number of features, and so must length scales.
	typical := math.Log(typicalLength * math.Sqrt(float64(features)))
	length := hyperparameter{centre: typical, spread: lengthSpread, low: -6, high: 6, step: 0.25}
	nugget := hyperparameter{centre: math.Log(typicalNugget), spread: nuggetSpread, low: math.Log(leastNugget), high: 3, step: 1}
	gain := hyperparameter{spread: math.Inf(1), low: -30, high: 30, step: 0.5} // its prior is in the likelihood
	return append(slices.Repeat([]hyperparameter{length}, features), nugget, gain)
}

// Fit returns the model whose warp and hyperparameters are most probable. Some value must be finite.
func Fit(d Data) *Model {
	priors := hyperparameters(len(d.Unordered))
	logs := make([]float64, len(priors))
	for i, h := range priors {
		logs[i] = h.centre
	}
	all := candidates(d)
	l := newLikelihood(d)
	l.set(logs)
	var t targets
	for step := range fitSteps {
		if step%warpEvery == 0 {
			t = likeliest(l, all)
		}
		for i, slope := range l.gradient(t, l.solve(t)) {
			logs[i] = priors[i].ascend(logs[i], slope)
		}
		l.set(logs)
	}
	return &Model{Weights: l.weights, inputs: NewInputs(d.X, d.Unordered), warp: t.warp, solution: l.solve(t)}
}

func likeliest(l *likelihood, all []targets) targets {
	best := all[0]
	highest := math.Inf(-1)
	for _, t := range all {
		if s := l.solve(t); s.logLikelihood > highest {
			best = t
			highest = s.logLikelihood
		}
	}
	return best
}
