package mlp

import "math"

// bfloat16 rounds the operands of a training step's products. A product of two such
// numbers is exact in float32, so the float32 kernels emulate bfloat16 arithmetic on
// any processor. A nil *bfloat16 does nothing.
type bfloat16 struct {
	// rounded has a copy of each layer. The optimiser updates the originals.
	rounded []*dense
}

func newBFloat16(layers []*dense) *bfloat16 {
	b := &bfloat16{}
	for _, l := range layers {
		b.rounded = append(b.rounded, l.holding(make([]float32, len(l.weights.data))))
	}
	return b
}

// operands returns the layers as a step's products see them, from start on.
func (b *bfloat16) operands(layers []*dense, start int) []*dense {
	if b == nil {
		return layers
	}
	for i := start; i < len(layers); i++ {
		roundAll(b.rounded[i].weights.data, layers[i].weights.data)
	}
	return b.rounded
}

// round rounds n rows in place.
func (b *bfloat16) round(x *batch, n int) {
	if b == nil {
		return
	}
	for i := range n {
		roundAll(x.row(i), x.row(i))
	}
}

func roundAll(to, from []float32) {
	to = to[:len(from)]
	for i, x := range from {
		to[i] = toBFloat16(x)
	}
}

// toBFloat16 keeps 8 significant bits, and rounds a tie to the even neighbour.
func toBFloat16(x float32) float32 {
	bits := math.Float32bits(x)
	const sign, infinity = 1 << 31, 0x7f800000
	if bits&^sign > infinity { // NaN, which a carry would turn into a number
		return x
	}
	odd := bits >> 16 & 1
	return math.Float32frombits((bits + 0x7fff + odd) &^ 0xffff)
}
