package main

import (
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// blend follows kernel.blendPortable operation for operation.
func blend() {
	begin("asmBlend", "func(y, x, factors *float32, count int)")
	yAt := op.Mem{Base: argument("y")}
	xAt := op.Mem{Base: argument("x")}
	factors := argument("factors")

	f := vectors(3) // a, b and the least magnitude
	for i, v := range f {
		build.VBROADCASTSS(op.Mem{Base: factors, Disp: 4 * i}, v)
	}
	magnitude := build.YMM()
	build.VPCMPEQD(magnitude, magnitude, magnitude)
	build.VPSRLD(op.Imm(1), magnitude, magnitude)

	sum := build.YMM()
	t := build.YMM()
	repeat("next", argument("count"), func() {
		build.VMULPS(yAt, f[0], sum)
		build.VMULPS(xAt, f[1], t)
		build.VADDPS(t, sum, sum)
		build.VANDPS(magnitude, sum, t)
		build.VCMPPS(op.Imm(notLess), f[2], t, t)
		build.VANDPS(t, sum, sum)
		build.VMOVUPS(sum, yAt)
		build.ADDQ(op.Imm(vectorBytes), yAt.Base)
		build.ADDQ(op.Imm(vectorBytes), xAt.Base)
	})
	end()
}
