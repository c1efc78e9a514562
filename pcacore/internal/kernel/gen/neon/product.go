package main

import (
	"fmt"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel/gen/abi"
)

// The vector registers hold the sums, then a row of B, then two elements of A.
const (
	maxSums = 24
	bRow    = maxSums
	aFirst  = 30
)

// The general registers. R0 to R7 walk along the rows of A.
const (
	a, b, c, gate, ahead           = "R8", "R9", "R10", "R11", "R12"
	left, terms, mode              = "R13", "R14", "R15"
	aRow, aStep, bStep, cRow       = "R19", "R20", "R21", "R22"
	aheadStep, walker, termsToCome = "R23", "R24", "R25"
)

type precision struct{ lanes, greater string }

var (
	single = precision{"S4", "GREATER4S"}
	double = precision{"D2", "GREATER2D"}
)

// product is a panel product whose tiles are width vectors wide and at most rows high.
type product struct {
	precision
	width, rows int
}

// function emits full tiles while they fit, then one tile for the other rows.
func (p product) function(name string) {
	begin(name, 8)
	arguments("p")
	for _, field := range []struct {
		offset   int
		register string
	}{
		{abi.A, a}, {abi.B, b}, {abi.C, c}, {abi.Gate, gate}, {abi.Ahead, ahead}, {abi.M, left}, {abi.K, terms}, {abi.Mode, mode},
		{abi.ARow, aRow}, {abi.AStep, aStep}, {abi.BStep, bStep}, {abi.CRow, cRow}, {abi.AheadStep, aheadStep},
	} {
		emit("MOVD %d(R0), %s", field.offset, field.register)
	}
	for rows := p.rows; rows >= 1; rows-- {
		label(fmt.Sprint("rows_", rows))
		emit("CMP $%d, %s", rows, left)
		emit("BLT rows_%d", rows-1)
		p.tile(rows)
		emit("SUB $%d, %s", rows, left)
		emit("B rows_%d", rows)
	}
	label("rows_0")
	emit("RET")
}

func (p product) tile(rows int) {
	const mask, nought = aFirst, aFirst + 1
	for s := range rows * p.width {
		zero(s)
	}
	inMode(abi.Add, rows, "Start from C", func() {
		emit("MOVD %s, %s", c, walker)
		p.each(rows, walker, func(s int, at string) { emit("FLDPQ %s, (F%d, F%d)", at, s, s+1) })
	})
	p.accumulate(rows)

	zero(nought)
	inMode(abi.ReLU, rows, "Clear the negative sums", func() {
		for s := range rows * p.width {
			emit("%s(%d, %d, %d)", p.greater, mask, nought, s)
			emit("ANDNOT(%d, %[1]d, %d)", s, mask)
		}
	})
	inMode(abi.Gated, rows, "Keep the sums whose gate is positive", func() {
		p.each(rows, gate, func(s int, at string) {
			emit("FLDPQ %s, (F%d, F%d)", at, bRow, bRow+1)
			for i := range 2 {
				emit("%s(%d, %d, %d)", p.greater, mask, bRow+i, nought)
				emit("VAND V%d.B16, V%d.B16, V%[2]d.B16", mask, s+i)
			}
		})
	})
	p.each(rows, c, func(s int, at string) { emit("FSTPQ (F%d, F%d), %s", s, s+1, at) })
}

// accumulate emits the loop over k, and moves A past the tile.
func (p product) accumulate(rows int) {
	for i := range rows {
		emit("MOVD %s, R%d", a, i)
		emit("ADD %s, %s", aRow, a)
	}
	emit("MOVD %s, %s", b, walker)
	emit("MOVD %s, %s", terms, termsToCome)
	repeat(fmt.Sprint("term_", rows), termsToCome, func() {
		for j := 0; j < p.width; j += 2 {
			emit("FLDPQ %d(%s), (F%d, F%d)", j*vectorBytes, walker, bRow+j, bRow+j+1)
		}
		for i := range rows {
			x := aFirst + i%2
			emit("VLD1R.P (R%d)(%s), [V%d.%s]", i, aStep, x, p.lanes)
			for j := range p.width {
				emit("VFMLA V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", bRow+j, p.lanes, x, i*p.width+j)
			}
		}
		emit("PRFM (%s), PLDL2KEEP", ahead)
		emit("ADD %s, %s", aheadStep, ahead)
		emit("ADD %s, %s", bStep, walker)
	})
}

// each gives every second sum its place in C or the gate, and moves base past the tile.
func (p product) each(rows int, base string, pair func(sum int, at string)) {
	for i := range rows {
		for j := 0; j < p.width; j += 2 {
			pair(i*p.width+j, fmt.Sprintf("%d(%s)", j*vectorBytes, base))
		}
		emit("ADD %s, %s", cRow, base)
	}
}

func inMode(bit, rows int, comment string, body func()) {
	skip := fmt.Sprintf("notMode%d_%d", bit, rows)
	emit("TST $%d, %s", bit, mode)
	emit("BEQ %s", skip)
	emit("// %s", comment)
	body()
	label(skip)
}
