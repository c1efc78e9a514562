//go:build amd64 || arm64

package kernel

import "unsafe"

// vector is this architecture's assembly. Its wrappers panic if a call would
// reach past a slice, since assembly would not. Strides cross over in bytes.
var vector = Family{
	Name: vectorName, Width: Wide, Mul32: mul32Vector, Mul64: mul64Vector,
	Adam: adamVector, Blend: blendVector, Transpose: transposeVector, Softmax: softmaxVector, Peak: peakVector,
}

// panel is a Product as assembly reads it, by position.
type panel struct {
	a, b, c, gate, ahead                            unsafe.Pointer
	m, k, aRow, aStep, bStep, cRow, aheadStep, mode int
}

// describe spreads the fetching of Ahead over the terms of all tiles of tileRows rows.
func describe[T float32 | float64](to *panel, p *Product[T], tileRows int) {
	if p.M < 1 || p.K < 1 {
		panic("kernel: empty product")
	}
	last := (p.M-1)*p.CRow + p.Width - 1
	size := int(unsafe.Sizeof(p.A[0]))
	_, _, _ = p.A[(p.M-1)*p.ARow+(p.K-1)*p.AStep], p.B[(p.K-1)*p.BStep+p.Width-1], p.C[last]
	to.a, to.b, to.c = unsafe.Pointer(&p.A[0]), unsafe.Pointer(&p.B[0]), unsafe.Pointer(&p.C[0])
	to.m = p.M
	to.k = p.K
	to.mode = int(p.Mode)
	to.ahead = to.b
	to.aRow = size * p.ARow
	to.aStep = size * p.AStep
	to.bStep = size * p.BStep
	to.cRow = size * p.CRow
	if p.Mode&Gated != 0 {
		_, to.gate = p.Gate[last], unsafe.Pointer(&p.Gate[0])
	}
	if len(p.Ahead) > 0 {
		const cacheLine = 64
		terms := (p.M + tileRows - 1) / tileRows * p.K
		to.ahead = unsafe.Pointer(&p.Ahead[0])
		to.aheadStep = min((size*len(p.Ahead)+terms-1)/terms, cacheLine)
	}
}

func mul32Vector(p Product[float32]) {
	var args panel
	switch p.Width {
	case Wide:
		describe(&args, &p, 4)
		asmMul32x24(&args)
	case 2 * Narrow:
		describe(&args, &p, 6)
		asmMul32x16(&args)
	case Narrow:
		describe(&args, &p, 8)
		asmMul32x8(&args)
	default:
		panic("kernel: no such width")
	}
}

func mul64Vector(p Product[float64]) {
	if p.Width != Narrow {
		panic("kernel: no such width")
	}
	var args panel
	describe(&args, &p, 6)
	asmMul64x8(&args)
}

func adamVector(w, m, v, g []float32, s *AdamStep) {
	n := len(g)
	_, _, _, _ = w[n-1], m[n-1], v[n-1], g[Narrow-1]
	asmAdam(&w[0], &m[0], &v[0], &g[0], &s.keep1, n/Narrow)
}

func blendVector(y, x []float32, a, b float32) {
	_ = y[Narrow-1]
	_ = x[len(y)-1]
	factors := [...]float32{a, b, leastBlended}
	asmBlend(&y[0], &x[0], &factors[0], len(y)/Narrow)
}

func transposeVector(dst []float32, dstRow int, src []float32, srcRow, rows, cols int) {
	if rows < Narrow || cols < Narrow {
		panic("kernel: empty transposition")
	}
	_, _ = dst[(cols-1)*dstRow+rows-1], src[(rows-1)*srcRow+cols-1]
	asmTranspose(&dst[0], &src[0], 4*dstRow, 4*srcRow, rows/Narrow, cols/Narrow)
}

func softmaxVector(z []float32, scale float32, out *Softmaxed) {
	_ = z[Narrow-1]
	asmSoftmax(&z[0], &out.Top[0], &expTerms.least, len(z)/Narrow, scale)
}

func peakVector(rounds int) int {
	const sums = 96 // of a full tile
	asmPeak(max(rounds, 1))
	return 2 * sums * rounds
}
