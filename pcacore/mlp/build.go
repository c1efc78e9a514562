package mlp

import (
	"context"
	"fmt"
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

// Train returns a copy of the network after some epochs, each in an order drawn
// from rng, and what each gave. If training diverges or is cancelled, it returns
// the epochs so far with the error. A Trainer gives control between epochs.
func Train(ctx context.Context, n Network, options Options, epochs int, rng *rand.Rand, train Samples, heldOut ...Samples) (Network, []Epoch, error) {
	if epochs < 1 || !(options.LearningRate > 0) {
		return nil, nil, fmt.Errorf("%d epochs at the learning rate %v train nothing; make both positive", epochs, options.LearningRate)
	}
	t, err := NewTrainer(n, options, train, heldOut...)
	if err != nil {
		return nil, nil, err
	}
	var history []Epoch
	finite := true
	for finite && len(history) < epochs {
		e, err := t.Epoch(ctx, rng.Perm(len(train.Labels)))
		if err != nil {
			return nil, history, err
		}
		history, finite = append(history, e), e.Finite()
	}
	if n = t.Network(); !finite || !n.Finite() {
		return nil, history, fmt.Errorf("training diverged by epoch %d; standardise the rows, or lower the learning rate", len(history))
	}
	return n, history, nil
}

// Predict returns a row of probabilities for each row of x, and its likeliest class.
func (n Network) Predict(x []float32) (probabilities []float32, predicted []int32, err error) {
	logits, err := n.Logits(x)
	if err != nil {
		return nil, nil, err
	}
	probabilities, predicted = Softmax(logits, n[len(n)-1].Out)
	return probabilities, predicted, nil
}
