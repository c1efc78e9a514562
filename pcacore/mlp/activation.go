package mlp

import "math"

// Activation is the function applied to a layer's output.
type Activation string

// The activations. Cosine is for random Fourier features, and its layer cannot be trained.
const (
	Linear    Activation = "none"
	ReLU      Activation = "relu"
	LeakyReLU Activation = "leaky-relu"
	Cosine    Activation = "cosine"
)

var activations = []Activation{Linear, ReLU, LeakyReLU, Cosine}

const leakySlope = 0.01

// Slope is the slope below zero of any activation but Cosine. Above zero it is 1.
func (a Activation) Slope() float64 {
	switch a {
	case ReLU:
		return 0
	case LeakyReLU:
		return leakySlope
	}
	return 1
}

// Apply returns the activation of z.
func (a Activation) Apply(z float64) float64 {
	if a == Cosine {
		return cos(z)
	}
	return max(z, a.Slope()*z)
}

// ApplyAll replaces each value with its activation.
func (a Activation) ApplyAll(values []float32) {
	if a == Cosine {
		for i, z := range values {
			values[i] = float32(cos(float64(z)))
		}
		return
	}
	slope := float32(a.Slope())
	for i, z := range values {
		values[i] = max(z, slope*z)
	}
}

// Derivative returns the slope at z. At a corner it is the one below zero, as in training.
func (a Activation) Derivative(z float64) float64 {
	switch {
	case a == Cosine:
		return cos(z + math.Pi/2)
	case z <= 0:
		return a.Slope()
	}
	return 1
}

// sineTerms is the Taylor series of sin(x)/x in x², highest power first.
var sineTerms = [...]float64{-1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800, 1.0 / 362880, -1.0 / 5040, 1.0 / 120, -1.0 / 6, 1}

// cos is right to about 1e-11. Unlike math.Cos it has no step that a compiler may fuse, so it has the same bits on every processor.
func cos(x float64) float64 {
	turns := float64(x * (1 / (2 * math.Pi)))
	turns = math.Abs(turns - math.RoundToEven(turns))
	angle := 2 * math.Pi * (0.25 - turns) // whose sine is the cosine of x
	square := angle * angle
	var series float64
	for _, term := range sineTerms {
		series = float64(series*square) + term
	}
	return float64(angle * series)
}
