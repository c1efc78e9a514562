package main

import "github.com/pcsweep/pcsweep/pcacore/internal/kernel/gen/abi"

// The first vector registers hold kernel.expTerms.
const (
	x = abi.ExpTerms + iota
	e
	mask
	shifted
	n
	top
	sum
	scale
	factor
	best
	class
	current
	minusOne
)

// softmax follows kernel.softmaxPortable operation for operation, four samples at a time.
func softmax() {
	const rowBytes = 2 * vectorBytes
	begin("asmSoftmax", 36)
	arguments("z", "out", "terms", "classes")
	emit("MOVWU scale+32(FP), R4")
	emit("VDUP R4, V%d.S4", scale)
	for term := range abi.ExpTerms {
		emit("VLD1R.P 4(R2), [V%d.S4]", term)
	}
	emit("VCMEQ V0.S4, V0.S4, V%d.S4", minusOne)
	eachClass := func(name string, body func()) {
		emit("MOVD R0, R5")
		emit("MOVD R3, R6")
		repeat(name, "R6", func() {
			emit("FMOVQ (R5), F%d", x)
			body()
			emit("ADD $%d, R5", rowBytes)
		})
	}
	raise := func(to int) {
		emit("GREATER4S(%d, %d, %d)", mask, x, to)
		emit("VBIT V%d.B16, V%d.B16, V%d.B16", mask, x, to)
	}

	emit("MOVD $2, R4")
	repeat("half", "R4", func() {
		for _, v := range []int{sum, best, class, current} {
			zero(v)
		}
		emit("FMOVQ (R0), F%d", top)
		eachClass("top", func() { raise(top) })
		eachClass("exp", func() {
			emit("SUB4S(%d, %[1]d, %d)", x, top)
			exp()
			emit("FMOVQ F%d, (R5)", e)
			emit("ADD4S(%d, %[1]d, %d)", sum, e)
		})
		emit("DIV4S(%d, %d, %d)", factor, scale, sum)
		eachClass("scaled", func() {
			emit("MUL4S(%d, %[1]d, %d)", x, factor)
			emit("FMOVQ F%d, (R5)", x)
			raise(best)
			emit("VBIT V%d.B16, V%d.B16, V%d.B16", mask, current, class)
			emit("VSUB V%d.S4, V%d.S4, V%[2]d.S4", minusOne, current)
		})
		for i, v := range []int{top, sum, class} {
			emit("FMOVQ F%d, %d(R1)", v, i*rowBytes)
		}
		emit("ADD $%d, R0", vectorBytes)
		emit("ADD $%d, R1", vectorBytes)
	})
	emit("RET")
}

// exp follows kernel.exp from x, which it spoils, to e.
func exp() {
	emit("GREATER4S(%d, %d, %d)", mask, abi.Least, x)
	emit("ANDNOT(%d, %[1]d, %d)", x, mask)
	emit("MUL4S(%d, %d, %d)", shifted, x, abi.Log2E)
	emit("ADD4S(%d, %[1]d, %d)", shifted, abi.Rounder)
	emit("SUB4S(%d, %d, %d)", n, shifted, abi.Rounder)
	for _, ln2 := range []int{abi.Ln2High, abi.Ln2Low} {
		emit("MUL4S(%d, %d, %d)", e, n, ln2)
		emit("SUB4S(%d, %[1]d, %d)", x, e)
	}
	emit("VMOV V%d.B16, V%d.B16", abi.Taylor, e)
	for term := abi.Taylor + 1; term < abi.ExpTerms; term++ {
		emit("MUL4S(%d, %[1]d, %d)", e, x)
		emit("ADD4S(%d, %[1]d, %d)", e, term)
	}
	emit("VSHL $23, V%d.S4, V%[1]d.S4", shifted)
	emit("MUL4S(%d, %[1]d, %d)", e, shifted)
	emit("ANDNOT(%d, %[1]d, %d)", e, mask)
}
