package explain

import (
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// split is a network cut before its first activation. What comes before the cut
// is linear in the features, so a change to some of them is a term to add.
type split struct {
	head       mlp.Layer // has neither bias nor activation
	bias       []float32
	activation mlp.Activation
	tail       []mlp.Layer // at least the output layer
}

// newSplit multiplies leading layers that have no activation between them into one.
func newSplit(n mlp.Network) split {
	first, tail := n[0], n[1:]
	if len(tail) == 0 {
		tail = mlp.Network{identity(first.Out)}
	}
	weights := first.Matrix()
	bias := linalg.NewView(1, first.Out)
	for i, b := range first.Bias {
		bias.Data[i] = float64(b)
	}
	for first.Activation == mlp.Linear && len(tail) > 1 {
		first, tail = tail[0], tail[1:]
		w := first.Matrix()
		next := linalg.NewView(1, first.Out)
		for i, b := range first.Bias {
			next.Data[i] = float64(b)
		}
		linalg.Multiply(next, bias, linalg.ViewOf(w).T(), linalg.Add)
		weights = linalg.Mul(w, weights)
		bias = next
	}
	head := mlp.Layer{In: n[0].In, Out: first.Out, Weights: narrow(weights.RawMatrix().Data), Activation: mlp.Linear}
	return split{head, narrow(bias.Data), first.Activation, tail}
}

// identity is a layer that passes its inputs on.
func identity(width int) mlp.Layer {
	l := mlp.Layer{In: width, Out: width, Weights: make([]float32, width*width), Activation: mlp.Linear}
	for k := range width {
		l.Weights[k*width+k] = 1
	}
	return l
}

func narrow(wide []float64) []float32 {
	x := make([]float32, len(wide))
	for i, v := range wide {
		x[i] = float32(v)
	}
	return x
}

// block is rows laid out as a Scorer has them.
type block struct {
	data   []float32
	stride int
}

func blockOf(data []float32, stride int) block { return block{data, stride} }

func (b block) row(i, width int) []float32 { return b.data[i*b.stride:][:width] }

func (b block) clone() block { return block{slices.Clone(b.data), b.stride} }

// fill sets the first rows to those of x.
func (b block) fill(x []float32, width int) {
	for i := range len(x) / width {
		copy(b.row(i, width), x[i*width:])
	}
}

func padded(n int) int { return (n + kernel.Narrow - 1) / kernel.Narrow * kernel.Narrow }

// activate adds factors[i] × term to row i of h, and applies the activation at the cut.
func (s *split) activate(h block, factors, term []float32) {
	mode := kernel.Add
	width := padded(s.head.Out)
	if s.activation == mlp.ReLU {
		mode |= kernel.ReLU
	}
	for left := 0; left < width; left += kernel.Wide {
		kernel.Best.Mul32(kernel.Product[float32]{
			M: len(factors), K: 1, Width: min(kernel.Wide, width-left), Mode: mode,
			A: factors, ARow: 1, B: term[left:], C: h.data[left:], CRow: h.stride,
		})
	}
	if s.activation == mlp.LeakyReLU || s.activation == mlp.Cosine {
		for i := range factors {
			s.activation.ApplyAll(h.row(i, s.head.Out))
		}
	}
}
