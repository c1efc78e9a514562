package mlp

import "math/rand/v2"

// dropout zeroes some inputs of every layer but the first, and scales up the
// rest to keep their mean. A nil *dropout does nothing.
type dropout struct {
	seed uint64
	rng  rand.PCG
	// A value is kept if 16 random bits are at least the threshold.
	threshold uint64
	scale     float32
	// masks[i] has the factor of each input of layer i in the batch, for the way back.
	masks [][]float32
}

func newDropout(n Network, o Options) *dropout {
	d := &dropout{
		seed: o.DropoutSeed, threshold: uint64(o.Dropout * (1 << 16)), scale: float32(1 / (1 - o.Dropout)),
		masks: make([][]float32, len(n)),
	}
	for i := 1; i < len(n); i++ {
		d.masks[i] = make([]float32, o.BatchSize*n[i].In)
	}
	return d
}

// beginEpoch gives each epoch a stream of its own, so that a checkpoint need not hold the generator.
func (d *dropout) beginEpoch(epoch int) {
	if d != nil {
		d.rng.Seed(d.seed, uint64(epoch))
	}
}

// forward draws a mask for n rows of a layer's input, and applies it.
func (d *dropout) forward(layer int, x *batch, n int) {
	if d == nil || layer == 0 {
		return
	}
	mask := d.masks[layer][:n*x.cols]
	factors := [2]float32{d.scale, 0}
	var bits uint64
	for i := range mask {
		if i%4 == 0 {
			bits = d.rng.Uint64()
		}
		dropped := (bits&0xffff - d.threshold) >> 63 // an index, since a branch would often be mispredicted
		mask[i] = factors[dropped]
		bits >>= 16
	}
	applyMask(x, mask, n)
}

// backward applies the same mask to the gradient of that input.
func (d *dropout) backward(layer int, dx *batch, n int) {
	if d != nil {
		applyMask(dx, d.masks[layer], n)
	}
}

func applyMask(x *batch, mask []float32, n int) {
	for i := range n {
		row := x.row(i)
		for j, factor := range mask[i*x.cols:][:len(row)] {
			row[j] *= factor
		}
	}
}
