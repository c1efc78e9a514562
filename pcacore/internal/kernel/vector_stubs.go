//go:build amd64 || arm64

package kernel

//go:noescape
func asmMul32x24(p *panel)

//go:noescape
func asmMul32x16(p *panel)

//go:noescape
func asmMul32x8(p *panel)

//go:noescape
func asmMul64x8(p *panel)

//go:noescape
func asmAdam(weights, first, second, gradient, factors *float32, count int)

//go:noescape
func asmBlend(y, x, factors *float32, count int)

//go:noescape
func asmTranspose(dst, src *float32, dstRow, srcRow, down, across int)

//go:noescape
func asmSoftmax(z, out, terms *float32, classes int, scale float32)

func asmPeak(rounds int)
