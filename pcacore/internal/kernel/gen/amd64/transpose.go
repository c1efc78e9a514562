package main

import (
	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func transpose() {
	begin("asmTranspose", "func(dst, src *float32, dstRow, srcRow, down, across int)")
	dst := argument("dst")
	src := argument("src")
	dstRow := argument("dstRow")
	srcRow := argument("srcRow")
	repeat("down", argument("down"), func() {
		to := copyOf(dst)
		from := copyOf(src)
		repeat("across", argument("across"), func() {
			transposeBlock(to, copyOf(from), dstRow, srcRow)
			build.ADDQ(op.Imm(vectorBytes), from)
		})
		build.ADDQ(op.Imm(vectorBytes), dst)
		build.LEAQ(op.Mem{Base: src, Index: srcRow, Scale: 8}, src)
	})
	end()
}

// transposeBlock loads each half of an 8 × 8 block as two 4 × 4 blocks side by
// side, and swaps single elements, then pairs. Both pointers move down 8 rows.
func transposeBlock(dst, src, dstRow, srcRow reg.Register) {
	const half = vectorBytes / 2
	halves := [][]reg.VecVirtual{vectors(4), vectors(4)}
	for i := range 8 {
		for h, rows := range halves {
			from := (op.Mem{Base: src, Disp: h * half})
			if i < 4 {
				build.VMOVUPS(from, rows[i].AsX())
			} else {
				build.VINSERTF128(op.Imm(1), from, rows[i-4], rows[i-4])
			}
		}
		build.ADDQ(srcRow, src)
	}
	for _, rows := range halves {
		pairs := vectors(4)
		for i := 0; i < 4; i += 2 {
			build.VUNPCKLPS(rows[i+1], rows[i], pairs[i])
			build.VUNPCKHPS(rows[i+1], rows[i], pairs[i+1])
		}
		for i, unpack := range []func(...op.Op){build.VUNPCKLPD, build.VUNPCKHPD, build.VUNPCKLPD, build.VUNPCKHPD} {
			unpack(pairs[i/2+2], pairs[i/2], rows[i])
			build.VMOVUPS(rows[i], op.Mem{Base: dst})
			build.ADDQ(dstRow, dst)
		}
	}
}
