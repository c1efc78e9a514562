package mlp

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

// Projection returns a layer with no bias or activation, whose weights are an
// r × p matrix. With principal components as its rows, it is PCsInit's first layer.
func Projection(weights mat.Matrix) Layer {
	l := Layer{Activation: Linear}
	l.Out, l.In = weights.Dims()
	l.Weights = make([]float32, l.Out*l.In)
	for i := range l.Out {
		for j := range l.In {
			l.Weights[i*l.In+j] = float32(weights.At(i, j))
		}
	}
	return l
}

// NewNetwork follows a first layer with hidden ReLU layers of its width and an
// output layer. Their weights are drawn in that order, and their biases are 0.
func NewNetwork(first Layer, hiddenLayers, classes int, draw Initialiser, rng *rand.Rand) Network {
	n := Network{first}
	add := func(out int, activation Activation) {
		n = append(n, Layer{In: first.Out, Out: out, Weights: draw(rng, first.Out, out), Bias: make([]float32, out), Activation: activation})
	}
	for range hiddenLayers {
		add(first.Out, ReLU)
	}
	add(classes, Linear)
	return n
}
