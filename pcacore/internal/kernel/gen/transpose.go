package main

import (
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
)

// transpose swaps single elements, then pairs, then halves of an 8 × 8 block.
func transpose() {
	begin("avx2Transpose", "func(dst, src *float32, dstRow, srcRow int)")
	dst, src, dstRow, srcRow := argument("dst"), argument("src"), argument("dstRow"), argument("srcRow")

	rows, pairs, quads := vectors(8), vectors(8), vectors(8)
	for _, r := range rows {
		build.VMOVUPS(op.Mem{Base: src}, r)
		build.ADDQ(srcRow, src)
	}
	for i := 0; i < 8; i += 2 {
		build.VUNPCKLPS(rows[i+1], rows[i], pairs[i])
		build.VUNPCKHPS(rows[i+1], rows[i], pairs[i+1])
	}
	for i, from := range []int{0, 1, 4, 5} {
		build.VUNPCKLPD(pairs[from+2], pairs[from], quads[2*i])
		build.VUNPCKHPD(pairs[from+2], pairs[from], quads[2*i+1])
	}
	for _, halves := range []uint64{0x20, 0x31} {
		for i := range 4 {
			column := build.YMM()
			build.VPERM2F128(op.Imm(halves), quads[i+4], quads[i], column)
			build.VMOVUPS(column, op.Mem{Base: dst})
			build.ADDQ(dstRow, dst)
		}
	}
	end()
}
