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
	return NewNetworkOfWidth(first, first.Out, hiddenLayers, classes, draw, rng)
}

// NewNetworkOfWidth is NewNetwork with hidden layers of any width.
func NewNetworkOfWidth(first Layer, width, hiddenLayers, outputs int, draw Initialiser, rng *rand.Rand) Network {
	n := Network{first}
	add := func(out int, activation Activation) {
		in := n[len(n)-1].Out
		n = append(n, Layer{In: in, Out: out, Weights: draw(rng, in, out), Bias: make([]float32, out), Activation: activation})
	}
	for range hiddenLayers {
		add(width, ReLU)
	}
	add(outputs, Linear)
	return n
}
