package mlp

import (
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// gradientRows is how many rows of a strip get their gradient at once. The step
// then reads them from the first-level cache.
const gradientRows = 96

// optimiser updates one layer after another.
type optimiser struct {
	options Options
	rate    float64
	// Most layers are at the same step, and share Adam's factors.
	step    int
	factors kernel.AdamStep
}

func (o *optimiser) setRate(rate float64) {
	o.rate = rate
	o.step = 0 // the factors hold the old rate
}

// update takes one step along the gradient xᵀ·dy.
func (o *optimiser) update(d *dense, x, dy *batch, n int, w *workers) {
	d.allocateMoments()
	d.steps++
	if d.steps != o.step {
		o.step = d.steps
		o.factors = kernel.NewAdamStep(o.rate, d.steps)
	}
	strips := d.weights.strips
	parts := d.parts(w.team, strips, n)
	scratch := w.scratchFor(parts)
	if parts > 1 {
		w.team.Run(parts, func(part int) { o.updateStrips(d, team.Share(strips, part, parts), x, dy, n, scratch[part].gradient) })
	} else {
		o.updateStrips(d, strips, x, dy, n, scratch[0].gradient)
	}
}

func (o *optimiser) updateStrips(d *dense, strips []strip, x, dy *batch, n int, room []float32) {
	for _, s := range strips {
		for i := 0; i < d.biasRows+d.in; i += gradientRows {
			rows := min(gradientRows, d.biasRows+d.in-i)
			kernel.Best.Mul32(kernel.Product[float32]{
				M: rows, K: n, Width: s.width,
				A: x.data[lead-d.biasRows+i:], ARow: 1, AStep: x.stride,
				B: dy.data[lead+s.left:], BStep: dy.stride, C: room, CRow: s.width,
			})
			at := d.weights.index(s, i)
			gradient := room[:rows*s.width]
			weights := d.weights.data[at:][:len(gradient)]
			if o.options.WeightDecay > 0 {
				biases := max(0, d.biasRows-i) * s.width
				o.decay(weights[biases:], gradient[biases:])
			}
			if o.options.Optimizer == SGD {
				o.descend(weights, d.first[at:][:len(gradient)], gradient)
			} else {
				kernel.Best.Adam(weights, d.first[at:], d.second[at:], gradient, &o.factors)
			}
		}
	}
}

func (o *optimiser) decay(weights, gradient []float32) {
	if o.options.Optimizer == AdamW {
		kept := 1 - float64(o.rate*o.options.WeightDecay)
		kernel.Best.Blend(weights, weights, float32(kept), 0)
		return
	}
	kernel.Best.Blend(gradient, weights, 1, float32(o.options.WeightDecay))
}

// descend takes a step of SGD, whose velocity lies where Adam has its first moment.
func (o *optimiser) descend(weights, velocity, gradient []float32) {
	kernel.Best.Blend(velocity, gradient, float32(o.options.Momentum), 1)
	kernel.Best.Blend(weights, velocity, 1, float32(-o.rate))
}
