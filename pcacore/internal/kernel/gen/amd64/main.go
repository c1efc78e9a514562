// Command amd64 writes the AVX2+FMA kernels, and the products of AVX-512. All strides are in bytes.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

// Predicates of VCMPPS and VCMPPD.
const (
	notLess = 0x15 // true for NaN
	greater = 0x1e // false for NaN
	less    = 0x11 // false for NaN
)

func main() {
	build.ConstraintExpr("amd64")
	// Twelve sums, a row of B and an element of A fill the 16 registers.
	product{single, row{short: 3}, []int{4, 3, 2, 1}}.function("asmMul32x24")
	product{single, row{short: 2}, []int{6, 5, 4, 3, 2, 1}}.function("asmMul32x16")
	product{single, row{short: 1}, []int{8, 7, 6, 5, 4, 3, 2, 1}}.function("asmMul32x8")
	product{double, row{short: 2}, []int{6, 5, 4, 3, 2, 1}}.function("asmMul64x8")
	// AVX-512 has 32 registers, and so room for 24 sums.
	for width := 16; width <= 48; width += 8 {
		vectors := row{long: width / 16, short: width % 16 / 8}
		product{single, vectors, []int{8, 4, 2, 1}}.function(fmt.Sprint("asmLong32x", width))
	}
	product{double, row{long: 1}, []int{12, 8, 4, 2, 1}}.function("asmLong64x8")
	adam()
	blend()
	transpose()
	softmax()
	peak("asmPeak", row{short: 1})
	peak("asmLongPeak", row{long: 1})
	build.Generate()
}

func begin(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func argument(name string) reg.Register {
	return build.Load(build.Param(name), build.GP64())
}

func vectors(n int) []reg.VecVirtual { return row{short: 1}.vectors(n) }

func zeros(n int) []reg.VecVirtual { return row{short: 1}.zeros(n) }

func copyOf(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

// repeat emits a loop that counts a register, which is at least 1, down to 0.
func repeat(label string, count reg.Register, body func()) {
	build.Label(label)
	body()
	build.DECQ(count)
	build.JNZ(op.LabelRef(label))
}

func peak(name string, vector row) {
	begin(name, "func(rounds int)")
	sums := vector.zeros(12)
	zero := vector.zeros(1)[0]
	repeat("round", argument("rounds"), func() {
		for _, s := range sums {
			build.VFMADD231PS(zero, zero, s)
		}
	})
	end()
}
