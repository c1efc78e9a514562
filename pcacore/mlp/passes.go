package mlp

import (
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// blockTerms is the most rows of a strip that a product takes at once. They
// then stay in the first-level cache while every sample meets them.
const blockTerms = 192

// forward computes n rows of output y from input x.
func (d *dense) forward(y, x *batch, n int, cores *team.Team) {
	strips := d.weights.strips
	if parts := d.parts(cores, strips, n); parts > 1 {
		cores.Run(parts, func(part int) { d.forwardStrips(team.Share(strips, part, parts), y, x, n) })
	} else { // without a closure, which a narrow network would feel
		d.forwardStrips(strips, y, x, n)
	}
	if d.activation == LeakyReLU {
		leak(y, y, n)
	}
	if d.activation == Cosine {
		for i := range n {
			Cosine.ApplyAll(y.row(i))
		}
	}
}

// parts returns the number of cores among which to share the strips of one of the layer's products.
func (d *dense) parts(cores *team.Team, strips []strip, n int) int {
	return min(cores.Parts(n*d.in*d.out), len(strips))
}

func (d *dense) forwardStrips(strips []strip, y, x *batch, n int) {
	terms := d.biasRows + d.in
	w := &d.weights
	blocks := (terms + blockTerms - 1) / blockTerms
	size := (terms + blocks - 1) / blocks
	for _, s := range strips {
		for first := 0; first < terms; first += size {
			k := min(size, terms-first)
			mode := kernel.Store
			if first > 0 {
				mode = kernel.Add
			}
			if first+k == terms && d.activation == ReLU {
				mode |= kernel.ReLU
			}
			next := w.data[w.index(s, first+k):]
			kernel.Best.Mul32(kernel.Product[float32]{
				M: n, K: k, Width: s.width, Mode: mode,
				A: x.data[lead-d.biasRows+first:], ARow: x.stride, AStep: 1,
				B: w.data[w.index(s, first):], BStep: s.width,
				C: y.data[lead+s.left:], CRow: y.stride, Ahead: next[:min(len(next), (size+kernel.Narrow)*s.width)],
			})
		}
	}
}

// backward turns dy, the gradient before this layer's activation, into dx, the
// one before the activation below, whose output was x.
func (d *dense) backward(dx, dy, x *batch, below Activation, n int, w *workers) {
	parts := d.parts(w.team, d.inputs, n)
	scratch := w.scratchFor(parts)
	if parts > 1 {
		w.team.Run(parts, func(part int) {
			d.backwardStrips(team.Share(d.inputs, part, parts), dx, dy, x, below, n, scratch[part].transposed)
		})
	} else {
		d.backwardStrips(d.inputs, dx, dy, x, below, n, scratch[0].transposed)
	}
	if below == LeakyReLU {
		leak(dx, x, n)
	}
}

// backwardStrips transposes the weights a strip at a time, so that the product finds them in the cache.
func (d *dense) backwardStrips(inputs []strip, dx, dy, x *batch, below Activation, n int, transposed []float32) {
	mode := kernel.Store
	w := &d.weights
	if below == ReLU {
		mode = kernel.Gated
	}
	for _, in := range inputs {
		for _, out := range w.strips {
			kernel.Best.Transpose(transposed[out.left*in.width:], in.width, w.data[w.index(out, d.biasRows+in.left):], out.width, in.width, out.width)
		}
		kernel.Best.Mul32(kernel.Product[float32]{
			M: n, K: d.out, Width: in.width, Mode: mode,
			A: dy.data[lead:], ARow: dy.stride, AStep: 1, B: transposed, BStep: in.width,
			C: dx.data[lead+in.left:], Gate: x.data[lead+in.left:], CRow: dx.stride,
		})
	}
}

// leak scales the values whose gate is not positive.
func leak(values, gate *batch, n int) {
	for i := range n {
		row := values.row(i)
		for j, g := range gate.row(i) {
			open := 0 // an index, since a branch would be mispredicted half the time
			if g > 0 {
				open = 1
			}
			row[j] *= [2]float32{leakySlope, 1}[open]
		}
	}
}
