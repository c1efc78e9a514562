package mlp

import "github.com/pcsweep/pcsweep/pcacore/internal/kernel"

// gradientRows is how many rows of a strip get their gradient at once. Adam
// then reads them from the first-level cache.
const gradientRows = 96

// optimiser applies Adam to one layer after another.
type optimiser struct {
	rate float64
	// Most layers are at the same step, and share its factors.
	step     int
	factors  kernel.AdamStep
	gradient [gradientRows * kernel.Wide]float32
}

// update takes one step along the gradient xᵀ·dy.
func (o *optimiser) update(d *dense, x, dy *batch, n int) {
	d.allocateMoments()
	if d.steps++; d.steps != o.step {
		o.step, o.factors = d.steps, kernel.NewAdamStep(o.rate, d.steps)
	}
	for _, s := range d.weights.strips {
		for i := 0; i < d.biasRows+d.in; i += gradientRows {
			rows, at := min(gradientRows, d.biasRows+d.in-i), d.weights.index(s, i)
			kernel.Best.Mul32(kernel.Product[float32]{
				M: rows, K: n, Width: s.width,
				A: x.data[lead-d.biasRows+i:], ARow: 1, AStep: x.stride,
				B: dy.data[lead+s.left:], BStep: dy.stride, C: o.gradient[:], CRow: s.width,
			})
			kernel.Best.Adam(d.weights.data[at:], d.first[at:], d.second[at:], o.gradient[:rows*s.width], &o.factors)
		}
	}
}
