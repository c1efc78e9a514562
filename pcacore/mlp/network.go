// Package mlp trains fully connected networks in float32, with a first layer
// that may stay frozen for some epochs. It uses one core, or those of a team, and
// the same inputs give the same bits.
package mlp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
)

// Layer computes Activation(Weights·x + Bias).
type Layer struct {
	In, Out    int
	Weights    []float32 // Out × In, by rows
	Bias       []float32 // nil for a layer without one
	Activation Activation
}

// Matrix returns a copy of the weights in float64.
func (l Layer) Matrix() *mat.Dense {
	wide := make([]float64, len(l.Weights))
	for i, w := range l.Weights {
		wide[i] = float64(w)
	}
	return mat.NewDense(l.Out, l.In, wide)
}

// Network is a stack of layers. The last gives logits, or a regression's estimates.
type Network []Layer

// Kernel names the instructions that training uses on this processor.
func Kernel() string { return kernel.Best.Name }

// Finite reports whether every weight is. One that is not never recovers, so a
// check after the last epoch is enough.
func (n Network) Finite() bool {
	notFinite := func(w float32) bool { return !isFinite(float64(w)) }
	return !slices.ContainsFunc(n, func(l Layer) bool {
		return slices.ContainsFunc(l.Weights, notFinite) || slices.ContainsFunc(l.Bias, notFinite)
	})
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Logits scores the rows of x, and returns a row of logits for each.
func (n Network) Logits(x []float32) ([]float32, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	if in := n[0].In; len(x)%in != 0 {
		return nil, fmt.Errorf("%d values are no whole number of rows of %d features", len(x), in)
	}
	return newStack(n, scoreRows).outputs(x, len(n)), nil
}

// Outputs returns what the layer gives for each row of x.
func (l Layer) Outputs(x []float32) []float32 {
	return newStack(Network{l}, scoreRows).outputs(x, 1)
}

func (n Network) check() error {
	if len(n) == 0 || n[len(n)-1].Activation != Linear {
		return errors.New("a network needs a layer, and no activation after the last")
	}
	for i, l := range n {
		switch {
		case l.In < 1 || l.Out < 1 || len(l.Weights) != l.In*l.Out || l.Bias != nil && len(l.Bias) != l.Out:
			return fmt.Errorf("layer %d: its weights or biases do not fit %d inputs and %d outputs", i, l.In, l.Out)
		case i > 0 && l.In != n[i-1].Out:
			return fmt.Errorf("layer %d takes %d inputs and is given %d", i, l.In, n[i-1].Out)
		case !slices.Contains(activations, l.Activation):
			return fmt.Errorf("layer %d: unknown activation %q", i, l.Activation)
		}
	}
	return nil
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
