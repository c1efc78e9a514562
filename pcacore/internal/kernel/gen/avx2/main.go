// Command avx2 writes the AVX2+FMA kernels. All strides are in bytes.
package main

import (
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
	product{single, 3, 4}.function("asmMul32x24")
	product{single, 2, 6}.function("asmMul32x16")
	product{single, 1, 8}.function("asmMul32x8")
	product{double, 2, 6}.function("asmMul64x8")
	adam()
	blend()
	transpose()
	softmax()
	peak()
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

func vectors(n int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, n)
	for i := range v {
		v[i] = build.YMM()
	}
	return v
}

func zeros(n int) []reg.VecVirtual {
	v := vectors(n)
	for _, x := range v {
		build.VXORPS(x, x, x)
	}
	return v
}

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

func peak() {
	begin("asmPeak", "func(rounds int)")
	sums, zero := zeros(12), zeros(1)[0]
	repeat("round", argument("rounds"), func() {
		for _, s := range sums {
			build.VFMADD231PS(zero, zero, s)
		}
	})
	end()
}
