package kernel

import "golang.org/x/sys/cpu"

func vectorFamilies() []Family {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	return []Family{{Name: "avx2", Mul32: mul32AVX2, Mul64: mul64AVX2, Adam: adamAVX2, Transpose: transposeAVX2}}
}

// checkedGate panics if the product reaches past a slice, since assembly would
// not. It returns a pointer that is valid whatever the mode.
func checkedGate[T float32 | float64](p *Product[T]) *T {
	if p.M < 1 || p.K < 1 {
		panic("kernel: empty product")
	}
	last := (p.M-1)*p.CRow + p.Width - 1
	_, _, _ = p.A[(p.M-1)*p.ARow+(p.K-1)*p.AStep], p.B[(p.K-1)*p.BStep+p.Width-1], p.C[last]
	if p.Mode != Gated {
		return &p.C[0]
	}
	_ = p.Gate[last]
	return &p.Gate[0]
}

func mul32AVX2(p Product[float32]) {
	gate := checkedGate(&p)
	if p.Width == Wide {
		avx2Mul32Wide(&p.A[0], &p.B[0], &p.C[0], gate, p.M, p.K, 4*p.ARow, 4*p.AStep, 4*p.BStep, 4*p.CRow, int(p.Mode))
		return
	}
	avx2Mul32Narrow(&p.A[0], &p.B[0], &p.C[0], gate, p.M, p.K, 4*p.ARow, 4*p.AStep, 4*p.BStep, 4*p.CRow, int(p.Mode))
}

func mul64AVX2(p Product[float64]) {
	gate := checkedGate(&p)
	avx2Mul64(&p.A[0], &p.B[0], &p.C[0], gate, p.M, p.K, 8*p.ARow, 8*p.AStep, 8*p.BStep, 8*p.CRow, int(p.Mode))
}

func adamAVX2(w, m, v, g []float32, s *AdamStep) {
	n := len(g)
	_, _, _ = w[n-1], m[n-1], v[n-1]
	avx2Adam(&w[0], &m[0], &v[0], &g[0], &s.keep1, n/Narrow)
}

func transposeAVX2(dst []float32, dstRow int, src []float32, srcRow int) {
	const last = Narrow - 1
	_, _ = dst[last*dstRow+last], src[last*srcRow+last]
	avx2Transpose(&dst[0], &src[0], 4*dstRow, 4*srcRow)
}
