// Package gp is Gaussian process regression, with the acquisition functions of Bayesian optimization.
// It knows nothing of search spaces: an input is a vector of features, each about within [0, 1].
package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Data is what a model learns from.
type Data struct {
	X         [][]float64
	Unordered []bool    // by feature: whether its values are labels
	Y         []float64 // lower is better; finite, or +Inf for a failure
	Noise     []float64 // the standard error of each Y, or 0 if it is unknown
	// Zoom says that only the lowest values matter. It is false for one metric of several, and for a constraint.
	Zoom bool
}

// Model is a fitted process. Its predictions are of warped values, which keep their order. It is not safe for concurrent use.
type Model struct {
	// Weights has one over the squared length scale of each feature.
	Weights []float64
	solution
	warp    warp
	inputs  Inputs // the observed ones, then the pending ones
	scratch []float64
}

// Normal is a normal distribution.
type Normal struct{ Mean, Deviation float64 }

// Warp maps a value to the scale of the predictions.
func (m *Model) Warp(value float64) float64 { return m.warp.apply(value) }

// correlate returns the correlations of x with the first n inputs. They are valid until the next call.
func (m *Model) correlate(x []float64, n int) []float64 {
	m.scratch = slices.Grow(m.scratch[:0], n)[:n]
	m.inputs.Distances(m.scratch, x, m.Weights)
	for i, squared := range m.scratch {
		m.scratch[i], _ = matern(squared)
	}
	return m.scratch
}

// Mean is that of Predict, and quicker.
func (m *Model) Mean(x []float64) float64 {
	return m.mean + floats.Dot(m.correlate(x, len(m.alpha)), m.alpha)
}

// Predict returns the posterior of the value at x, without noise.
func (m *Model) Predict(x []float64) Normal {
	k := m.correlate(x, len(m.factor))
	mean := m.mean + floats.Dot(k[:len(m.alpha)], m.alpha)
	m.factor.forward(k)
	unexplained := max(1-floats.Dot(k, k), 1e-14)
	return Normal{mean, math.Sqrt(m.variance * unexplained)}
}

// Believe takes a pending input to have the value that is predicted for it (the "kriging believer").
// That moves no mean, but leaves nothing to be learned there.
func (m *Model) Believe(x []float64) {
	row := slices.Concat(m.correlate(x, len(m.factor)), []float64{1 + leastNugget})
	m.factor = m.factor.grow(row)
	m.inputs.add(x)
}
