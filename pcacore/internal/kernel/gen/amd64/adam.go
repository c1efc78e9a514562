package main

import (
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// adamAhead is how many bytes ahead the weights and moments are fetched.
const adamAhead = 1024

// adam follows kernel.adamPortable operation for operation.
func adam() {
	begin("asmAdam", "func(weights, first, second, gradient, factors *float32, count int)")
	pointers := []op.Mem{
		{Base: argument("weights")}, {Base: argument("first")}, {Base: argument("second")}, {Base: argument("gradient")},
	}
	wAt := pointers[0]
	mAt := pointers[1]
	vAt := pointers[2]
	gAt := pointers[3]
	factors := argument("factors")
	count := argument("count")

	f := vectors(10)
	for i, v := range f {
		build.VBROADCASTSS(op.Mem{Base: factors, Disp: 4 * i}, v)
	}
	keep1 := f[0]
	take1 := f[1]
	keep2 := f[2]
	take2 := f[3]
	rate := f[4]
	rootScale := f[5]
	epsilon := f[6]
	leastG := f[7]
	leastM := f[8]
	leastV := f[9]

	magnitude := build.YMM()
	build.VPCMPEQD(magnitude, magnitude, magnitude)
	build.VPSRLD(op.Imm(1), magnitude, magnitude)
	g := build.YMM()
	m := build.YMM()
	v := build.YMM()
	t := build.YMM()
	flush := func(x, least op.Op) {
		build.VANDPS(magnitude, x, t)
		build.VCMPPS(op.Imm(notLess), least, t, t)
		build.VANDPS(t, x, x)
	}

	build.Label("next")
	for _, p := range pointers[:3] {
		build.PREFETCHT0(p.Offset(adamAhead))
	}
	build.VMOVUPS(gAt, g)
	flush(g, leastG)

	build.Comment("First moment")
	build.VMULPS(mAt, keep1, m)
	build.VMULPS(g, take1, t)
	build.VADDPS(t, m, m)
	flush(m, leastM)
	build.VMOVUPS(m, mAt)

	build.Comment("Second moment")
	build.VMULPS(vAt, keep2, v)
	build.VMULPS(g, take2, t)
	build.VMULPS(g, t, t)
	build.VADDPS(t, v, v)
	build.VMAXPS(v, leastV, v)
	build.VMOVUPS(v, vAt)

	build.Comment("Weight")
	build.VSQRTPS(v, v)
	build.VMULPS(rootScale, v, v)
	build.VADDPS(epsilon, v, v)
	build.VMULPS(rate, m, m)
	build.VDIVPS(v, m, m)
	build.VMOVUPS(wAt, t)
	build.VSUBPS(m, t, t)
	build.VMOVUPS(t, wAt)

	for _, p := range pointers {
		build.ADDQ(op.Imm(vectorBytes), p.Base)
	}
	build.DECQ(count)
	build.JNZ(op.LabelRef("next"))
	end()
}
