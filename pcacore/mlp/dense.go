package mlp

import (
	"math"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
)

// gradientRows is how many rows of a strip get their gradient at once. Adam
// then reads them from the first-level cache.
const gradientRows = 96

// dense is a Layer laid out for the kernels.
type dense struct {
	in, out    int
	biasRows   int // 1 if the first row of weights is the bias
	activation Activation
	weights    panels // inputs × outputs

	// The rest is made on first use, since a frozen layer needs none of it.
	transposed    panels
	first, second []float32 // Adam's moments, laid out like weights
	steps         int
	adam          kernel.AdamStep
}

func newDense(l Layer) *dense {
	d := &dense{in: l.In, out: l.Out, activation: l.Activation}
	if l.Bias != nil {
		d.biasRows = 1
	}
	d.weights = newPanels(d.biasRows+padded(l.In), l.Out)
	d.load(l)
	return d
}

func (d *dense) load(l Layer) { d.pair(l, func(packed, plain *float32) { *packed = *plain }) }

// holding returns a view of the layer whose weights are other values of their layout.
func (d *dense) holding(values []float32) *dense {
	view := *d
	view.weights.data = values
	return &view
}

func (d *dense) allocateMoments() {
	if d.first == nil {
		d.first, d.second = make([]float32, len(d.weights.data)), make([]float32, len(d.weights.data))
	}
}

func (d *dense) layer() Layer {
	l := Layer{In: d.in, Out: d.out, Weights: make([]float32, d.in*d.out), Activation: d.activation}
	if d.biasRows > 0 {
		l.Bias = make([]float32, d.out)
	}
	d.pair(l, func(packed, plain *float32) { *plain = *packed })
	return l
}

// pair visits each weight and bias of d with its counterpart in l.
func (d *dense) pair(l Layer, visit func(packed, plain *float32)) {
	for j := range d.out {
		at, width := d.weights.index(0, j)
		if d.biasRows > 0 {
			visit(&d.weights.data[at], &l.Bias[j])
		}
		for i := range d.in {
			visit(&d.weights.data[at+(d.biasRows+i)*width], &l.Weights[j*d.in+i])
		}
	}
}

func (d *dense) finite() bool {
	for _, w := range d.weights.data {
		if !isFinite(float64(w)) {
			return false
		}
	}
	return true
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// multiply sets n rows of y to a·w, where a's rows have terms values.
func multiply(y *batch, a []float32, aRow, terms int, w *panels, n int, mode kernel.Mode, gate *batch) {
	for j := 0; j < w.cols; j += kernel.Wide {
		at, width := w.index(0, j)
		kernel.Best.Mul32(kernel.Product[float32]{
			M: n, K: terms, Width: width, Mode: mode,
			A: a, ARow: aRow, AStep: 1, B: w.data[at:], BStep: width,
			C: y.data[lead+j:], Gate: gate.data[lead+j:], CRow: y.stride,
		})
	}
}

// forward computes n rows of output y from input x.
func (d *dense) forward(y, x *batch, n int) {
	mode := kernel.Store
	if d.activation == ReLU {
		mode = kernel.ReLU
	}
	multiply(y, x.data[lead-d.biasRows:], x.stride, d.biasRows+d.in, &d.weights, n, mode, y)
	if d.activation == LeakyReLU {
		leak(y, y, n)
	}
}

// backward turns dy, the gradient before this layer's activation, into dx, the
// one before the activation below, whose output was x.
func (d *dense) backward(dx, dy, x *batch, below Activation, n int) {
	d.transpose()
	mode := kernel.Store
	if below == ReLU {
		mode = kernel.Gated
	}
	multiply(dx, dy.data[lead:], dy.stride, d.out, &d.transposed, n, mode, x)
	if below == LeakyReLU {
		leak(dx, x, n)
	}
}

// leak scales the values whose gate is not positive.
func leak(values, gate *batch, n int) {
	for i := range n {
		row := values.row(i)
		for j, g := range gate.row(i) {
			slope := float32(1)
			if g <= 0 {
				slope = leakySlope
			}
			row[j] *= slope
		}
	}
}

func (d *dense) transpose() {
	if d.transposed.data == nil {
		d.transposed = newPanels(padded(d.out), d.in)
	}
	for j := 0; j < d.out; j += kernel.Narrow {
		for i := 0; i < d.in; i += kernel.Narrow {
			from, fromWidth := d.weights.index(d.biasRows+i, j)
			to, toWidth := d.transposed.index(j, i)
			kernel.Best.Transpose(d.transposed.data[to:], toWidth, d.weights.data[from:], fromWidth)
		}
	}
}

// update takes one Adam step along the gradient xᵀ·dy.
func (d *dense) update(x, dy *batch, n int, learningRate float64, scratch []float32) {
	d.allocateMoments()
	d.steps++
	d.adam = kernel.NewAdamStep(learningRate, d.steps)
	for i := 0; i < d.biasRows+d.in; i += gradientRows {
		rows := min(gradientRows, d.biasRows+d.in-i)
		for j := 0; j < d.weights.cols; j += kernel.Wide {
			at, width := d.weights.index(i, j)
			kernel.Best.Mul32(kernel.Product[float32]{
				M: rows, K: n, Width: width,
				A: x.data[lead-d.biasRows+i:], ARow: 1, AStep: x.stride,
				B: dy.data[lead+j:], BStep: dy.stride, C: scratch, CRow: width,
			})
			kernel.Best.Adam(d.weights.data[at:], d.first[at:], d.second[at:], scratch[:rows*width], &d.adam)
		}
	}
}

func (d *dense) resetAdam() {
	clear(d.first)
	clear(d.second)
	d.steps = 0
}
