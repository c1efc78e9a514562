package kernel

// avx512 has products of its own. The other kernels are bound by roots, divisions
// or memory, and so stay those of AVX2.
func avx512() Family {
	f := vector
	f.Name = "avx512"
	f.Width = Widest
	f.Mul32 = mul32AVX512
	f.Mul64 = mul64AVX512
	f.Peak = peakAVX512
	return f
}

func mul32AVX512(p Product[float32]) {
	var args panel
	describe(&args, &p, 8)
	switch p.Width {
	case 48:
		asmLong32x48(&args)
	case 40:
		asmLong32x40(&args)
	case 32:
		asmLong32x32(&args)
	case 24:
		asmLong32x24(&args)
	case 16:
		asmLong32x16(&args)
	case 8:
		asmMul32x8(&args)
	default:
		panic("kernel: no such width")
	}
}

func mul64AVX512(p Product[float64]) {
	if p.Width != Narrow {
		panic("kernel: no such width")
	}
	var args panel
	describe(&args, &p, 12)
	asmLong64x8(&args)
}

func peakAVX512(rounds int) int {
	const sums = 12 * 16
	asmLongPeak(max(rounds, 1))
	return 2 * sums * rounds
}

//go:noescape
func asmLong32x48(p *panel)

//go:noescape
func asmLong32x40(p *panel)

//go:noescape
func asmLong32x32(p *panel)

//go:noescape
func asmLong32x24(p *panel)

//go:noescape
func asmLong32x16(p *panel)

//go:noescape
func asmLong64x8(p *panel)

func asmLongPeak(rounds int)
