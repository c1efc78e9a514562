package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Six rows of two vectors, two of B and one of A fill the 16 registers.
const tileRows = 6

// The values of kernel.Mode.
const (
	modeAdd = iota + 1
	modeReLU
	modeGated
)

type precision struct {
	goType                   string
	broadcast, fma, max, cmp func(...op.Op)
}

var (
	single = precision{"float32", build.VBROADCASTSS, build.VFMADD231PS, build.VMAXPS, build.VCMPPS}
	double = precision{"float64", build.VBROADCASTSD, build.VFMADD231PD, build.VMAXPD, build.VCMPPD}
)

// product is a panel product whose rows are width vectors wide.
type product struct {
	precision
	width int
}

// cursor holds the registers that live from tile to tile.
type cursor struct {
	a, c, gate, aRow, aStep, bStep, cRow reg.Register
}

// function emits full tiles while they fit, then one tile for the other rows.
func (p product) function(name string) {
	begin(name, fmt.Sprintf("func(a, b, c, gate *%s, m, k, aRow, aStep, bStep, cRow, mode int)", p.goType))
	at := cursor{
		argument("a"), argument("c"), argument("gate"),
		argument("aRow"), argument("aStep"), argument("bStep"), argument("cRow"),
	}
	left := argument("m")
	for rows := tileRows; rows >= 1; rows-- {
		build.Label(label("rows", rows))
		build.CMPQ(left, op.Imm(uint64(rows)))
		build.JLT(op.LabelRef(label("rows", rows-1)))
		p.tile(at, rows)
		build.SUBQ(op.Imm(uint64(rows)), left)
		build.JMP(op.LabelRef(label("rows", rows)))
	}
	build.Label(label("rows", 0))
	end()
}

func (p product) tile(at cursor, rows int) {
	sums := vectors(rows * p.width)
	for _, s := range sums {
		build.VXORPS(s, s, s)
	}
	p.inMode(modeAdd, rows, func() {
		build.Comment("Start from C")
		c := build.GP64()
		build.MOVQ(at.c, c)
		p.each(sums, c, at.cRow, func(s op.Op, m op.Mem) { build.VMOVUPS(m, s) })
	})
	p.accumulate(at, sums, rows)

	zero := build.YMM()
	build.VXORPS(zero, zero, zero)
	p.inMode(modeReLU, rows, func() {
		build.Comment("ReLU; this operand order keeps NaN")
		for _, s := range sums {
			p.max(s, zero, s)
		}
	})
	p.inMode(modeGated, rows, func() {
		build.Comment("Keep the sums whose gate is positive")
		p.each(sums, at.gate, at.cRow, func(s op.Op, m op.Mem) {
			open := build.YMM()
			build.VMOVUPS(m, open)
			p.cmp(op.Imm(greater), zero, open, open)
			build.VANDPS(open, s, s)
		})
	})
	p.each(sums, at.c, at.cRow, func(s op.Op, m op.Mem) { build.VMOVUPS(s, m) })
	for range rows {
		build.ADDQ(at.aRow, at.a)
	}
}

// accumulate emits the loop over k. Two pointers, three rows apart, reach all
// the rows of A with the scales that an address may have.
func (p product) accumulate(at cursor, sums []reg.VecVirtual, rows int) {
	b, k := argument("b"), argument("k")
	a := []reg.Register{build.GP64()}
	build.MOVQ(at.a, a[0])
	if rows > 3 {
		a = append(a, build.GP64())
		build.LEAQ(op.Mem{Base: at.a, Index: at.aRow, Scale: 2}, a[1])
		build.ADDQ(at.aRow, a[1])
	}

	build.Label(label("term", rows))
	bRow := vectors(p.width)
	for j, v := range bRow {
		build.VMOVUPS(op.Mem{Base: b, Disp: j * vectorBytes}, v)
	}
	for i := range rows {
		element, x := op.Mem{Base: a[i/3]}, build.YMM()
		if i%3 > 0 {
			element = element.Idx(at.aRow, uint8(i%3))
		}
		p.broadcast(element, x)
		for j, v := range bRow {
			p.fma(v, x, sums[i*p.width+j])
		}
	}
	for _, pointer := range a {
		build.ADDQ(at.aStep, pointer)
	}
	build.ADDQ(at.bStep, b)
	build.DECQ(k)
	build.JNZ(op.LabelRef(label("term", rows)))
}

// each pairs the sums with their places in a matrix, and moves base past them.
func (p product) each(sums []reg.VecVirtual, base, stride reg.Register, emit func(op.Op, op.Mem)) {
	for i, s := range sums {
		emit(s, op.Mem{Base: base, Disp: i % p.width * vectorBytes})
		if i%p.width == p.width-1 {
			build.ADDQ(stride, base)
		}
	}
}

func (product) inMode(mode, rows int, emit func()) {
	skip := label(fmt.Sprintf("notMode%d", mode), rows)
	build.CMPQ(argument("mode"), op.Imm(uint64(mode)))
	build.JNE(op.LabelRef(skip))
	emit()
	build.Label(skip)
}

func label(name string, rows int) string { return fmt.Sprintf("%s_%d", name, rows) }
