package kernel

import "math"

var portable = Family{
	Name:      "portable",
	Width:     Wide,
	Mul32:     mulPortable[float32],
	Mul64:     mulPortable[float64],
	Adam:      adamPortable,
	Blend:     blendPortable,
	Transpose: transposePortable,
	Softmax:   softmaxPortable,
	Peak:      peakPortable,
}

func mulPortable[T float32 | float64](p Product[T]) {
	for i := range p.M {
		for j := 0; j < p.Width; j += Narrow {
			at := i*p.CRow + j
			c := (*[Narrow]T)(p.C[at:])
			if p.Mode&Add == 0 {
				clear(c[:])
			}
			accumulate(c, p.A[i*p.ARow:], p.B[j:], p.K, p.AStep, p.BStep)
			for n := range c {
				if open := p.Mode&Gated == 0 || p.Gate[at+n] > 0; !open || p.Mode&ReLU != 0 && c[n] < 0 {
					c[n] = 0
				}
			}
		}
	}
}

// accumulate spells out its sums because the compiler keeps no array in registers.
func accumulate[T float32 | float64](c *[Narrow]T, a, b []T, terms, aStep, bStep int) {
	s0 := c[0]
	s1 := c[1]
	s2 := c[2]
	s3 := c[3]
	s4 := c[4]
	s5 := c[5]
	s6 := c[6]
	s7 := c[7]
	for k := range terms {
		x := a[k*aStep]
		y := (*[Narrow]T)(b[k*bStep:])
		s0 += x * y[0]
		s1 += x * y[1]
		s2 += x * y[2]
		s3 += x * y[3]
		s4 += x * y[4]
		s5 += x * y[5]
		s6 += x * y[6]
		s7 += x * y[7]
	}
	*c = [Narrow]T{s0, s1, s2, s3, s4, s5, s6, s7}
}

// adamPortable rounds each product, so that no compiler fuses it and the bits
// equal those of the vector kernels.
func adamPortable(w, m, v, g []float32, s *AdamStep) {
	for i, grad := range g {
		grad = flush(grad, s.leastG)
		m[i] = flush(float32(s.keep1*m[i])+float32(s.take1*grad), s.leastM)
		v[i] = max(float32(s.keep2*v[i])+float32(s.take2*grad*grad), s.leastV)
		root := float32(math.Sqrt(float64(v[i])))
		w[i] -= s.rate * m[i] / (float32(root*s.rootScale) + s.epsilon)
	}
}

// leastBlended is the smallest magnitude that Blend keeps. A value that only decays would turn denormal, which is slow.
const leastBlended = 0x1p-60

func blendPortable(y, x []float32, a, b float32) {
	for i := range y {
		y[i] = flush(float32(a*y[i])+float32(b*x[i]), leastBlended)
	}
}

func flush(x, least float32) float32 {
	if math.Abs(float64(x)) < float64(least) {
		return 0
	}
	return x
}

func transposePortable(dst []float32, dstRow int, src []float32, srcRow, rows, cols int) {
	for i := range rows {
		for j, x := range src[i*srcRow:][:cols] {
			dst[j*dstRow+i] = x
		}
	}
}

func peakPortable(rounds int) int {
	var c, zeros [Narrow]float32
	accumulate(&c, zeros[:], zeros[:], rounds, 0, 0)
	return 2 * Narrow * rounds
}
