package main

import (
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel/gen/abi"
)

// softmax follows kernel.softmaxPortable operation for operation, a sample to a lane.
func softmax() {
	begin("asmSoftmax", "func(z, out, terms *float32, classes int, scale float32)")
	z := argument("z")
	out := op.Mem{Base: argument("out")}
	terms := argument("terms")
	eachClass := func(label string, body func(op.Mem)) {
		at := copyOf(z)
		repeat(label, argument("classes"), func() {
			body(op.Mem{Base: at})
			build.ADDQ(op.Imm(vectorBytes), at)
		})
	}
	x := build.YMM()
	top := build.YMM()
	factor := build.YMM()
	build.VMOVUPS(op.Mem{Base: z}, top)
	eachClass("top", func(at op.Mem) {
		build.VMOVUPS(at, x)
		build.VMAXPS(top, x, top)
	})
	sum := zeros(1)[0]
	eachClass("exp", func(at op.Mem) {
		build.VMOVUPS(at, x)
		build.VSUBPS(top, x, x)
		e := exp(x, terms)
		build.VMOVUPS(e, at)
		build.VADDPS(e, sum, sum)
	})
	build.VMOVUPS(top, out)
	build.VMOVUPS(sum, out.Offset(vectorBytes))

	build.VBROADCASTSS(build.Load(build.Param("scale"), build.XMM()), factor)
	build.VDIVPS(sum, factor, factor)
	start := zeros(3)
	minusOne := build.YMM()
	better := build.YMM()
	best := start[0]
	class := start[1]
	current := start[2]
	build.VPCMPEQD(minusOne, minusOne, minusOne)
	eachClass("scale", func(at op.Mem) {
		build.VMULPS(at, factor, x)
		build.VMOVUPS(x, at)
		build.VCMPPS(op.Imm(greater), best, x, better)
		build.VMAXPS(best, x, best)
		build.VBLENDVPS(better, current, class, class)
		build.VPSUBD(minusOne, current, current)
	})
	build.VMOVUPS(class, out.Offset(2*vectorBytes))
	end()
}

// exp follows kernel.exp, and spoils x.
func exp(x reg.VecVirtual, terms reg.Register) reg.VecVirtual {
	term := func(i int) reg.VecVirtual {
		v := build.YMM()
		build.VBROADCASTSS(op.Mem{Base: terms, Disp: 4 * i}, v)
		return v
	}
	kept := build.YMM()
	shifted := build.YMM()
	n := build.YMM()
	part := build.YMM()
	rounder := term(abi.Rounder)
	build.VCMPPS(op.Imm(notLess), term(abi.Least), x, kept)
	build.VANDPS(kept, x, x)
	build.VMULPS(term(abi.Log2E), x, shifted)
	build.VADDPS(rounder, shifted, shifted)
	build.VSUBPS(rounder, shifted, n)
	for _, ln2 := range []int{abi.Ln2High, abi.Ln2Low} {
		build.VMULPS(term(ln2), n, part)
		build.VSUBPS(part, x, x)
	}
	sum := term(abi.Taylor)
	for i := abi.Taylor + 1; i < abi.ExpTerms; i++ {
		build.VMULPS(x, sum, sum)
		build.VADDPS(term(i), sum, sum)
	}
	build.VPSLLD(op.Imm(23), shifted, shifted)
	build.VMULPS(shifted, sum, sum)
	build.VANDPS(kept, sum, sum)
	return sum
}
