package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel/gen/abi"
)

type precision struct {
	broadcast, fma, max, cmp func(...op.Op)
	// keep zeroes the elements that a mask leaves out.
	keep func(from, mask, to op.Op)
}

var (
	single = precision{build.VBROADCASTSS, build.VFMADD231PS, build.VMAXPS, build.VCMPPS, build.VMOVAPS_Z}
	double = precision{build.VBROADCASTSD, build.VFMADD231PD, build.VMAXPD, build.VCMPPD, build.VMOVAPD_Z}
)

// product is a panel product whose tiles have one of some heights, which fall to 1.
type product struct {
	precision
	row     row
	heights []int
}

// cursor holds the registers that live from tile to tile. The panel's own
// pointers to A, C and the gate advance too.
type cursor struct {
	panel, aRow, threeRows, aStep, bStep, ahead, aheadStep reg.Register
}

func (at cursor) field(offset int) op.Mem { return op.Mem{Base: at.panel, Disp: offset} }

func (at cursor) load(offset int) reg.Register {
	r := build.GP64()
	build.MOVQ(at.field(offset), r)
	return r
}

// function emits full tiles while they fit, then lower ones for the other rows.
func (p product) function(name string) {
	begin(name, "func(p *struct{})")
	at := cursor{panel: argument("p"), threeRows: build.GP64()}
	at.aRow, at.aStep, at.bStep = at.load(abi.ARow), at.load(abi.AStep), at.load(abi.BStep)
	at.ahead, at.aheadStep = at.load(abi.Ahead), at.load(abi.AheadStep)
	build.LEAQ(op.Mem{Base: at.aRow, Index: at.aRow, Scale: 2}, at.threeRows)
	left := at.load(abi.M)
	lower := append(slices.Clone(p.heights[1:]), 0)
	for i, rows := range p.heights {
		build.Label(label("rows", rows))
		build.CMPQ(left, op.Imm(uint64(rows)))
		build.JLT(op.LabelRef(label("rows", lower[i])))
		p.tile(at, rows)
		build.SUBQ(op.Imm(uint64(rows)), left)
		build.JMP(op.LabelRef(label("rows", rows)))
	}
	build.Label(label("rows", 0))
	end()
}

func (p product) tile(at cursor, rows int) {
	sums := p.row.zeros(rows)
	at.inMode(abi.Add, rows, func() {
		build.Comment("Start from C")
		p.each(at, sums, abi.C, func(s reg.VecVirtual, m op.Mem) { build.VMOVUPS(m, s) })
	})
	p.accumulate(at, sums, rows)

	zero := p.row.first().zeros(1)[0]
	at.inMode(abi.ReLU, rows, func() {
		build.Comment("ReLU; this operand order keeps NaN")
		for _, s := range sums {
			p.max(s, asLongAs(s, zero), s)
		}
	})
	at.inMode(abi.Gated, rows, func() {
		build.Comment("Keep the sums whose gate is positive")
		past := p.each(at, sums, abi.Gate, func(s reg.VecVirtual, m op.Mem) { p.gate(s, m, zero) })
		build.MOVQ(past, at.field(abi.Gate))
	})
	past := p.each(at, sums, abi.C, func(s reg.VecVirtual, m op.Mem) { build.VMOVUPS(s, m) })
	build.MOVQ(past, at.field(abi.C))
	down := build.GP64()
	build.IMUL3Q(op.U8(rows), at.aRow, down)
	build.ADDQ(down, at.field(abi.A))
}

func (p product) gate(sum reg.VecVirtual, gate op.Mem, zero reg.VecVirtual) {
	if p.row.long > 0 { // AVX-512 compares into masks
		open := build.K()
		p.cmp(op.Imm(less), gate, asLongAs(sum, zero), open)
		p.keep(sum, open, sum)
		return
	}
	open := build.YMM()
	p.cmp(op.Imm(less), gate, zero, open)
	build.VANDPS(open, sum, sum)
}

// accumulate emits the loop over k. One pointer reaches four rows of A.
func (p product) accumulate(at cursor, sums []reg.VecVirtual, rows int) {
	a := []reg.Register{at.load(abi.A)}
	b := at.load(abi.B)
	for 4*len(a) < rows {
		next := build.GP64()
		build.LEAQ(op.Mem{Base: a[len(a)-1], Index: at.aRow, Scale: 4}, next)
		a = append(a, next)
	}
	repeat(label("term", rows), at.load(abi.K), func() {
		bRow := p.row.vectors(1)
		for j, v := range bRow {
			build.VMOVUPS(op.Mem{Base: b, Disp: p.row.offset(j)}, v)
		}
		for i := range rows {
			first, x := op.Mem{Base: a[i/4]}, p.row.first().vectors(1)[0]
			p.broadcast([]op.Mem{first, first.Idx(at.aRow, 1), first.Idx(at.aRow, 2), first.Idx(at.threeRows, 1)}[i%4], x)
			for j, v := range bRow {
				p.fma(v, asLongAs(v, x), sums[i*len(bRow)+j])
			}
		}
		build.PREFETCHT1(op.Mem{Base: at.ahead})
		build.ADDQ(at.aheadStep, at.ahead)
		for _, pointer := range a {
			build.ADDQ(at.aStep, pointer)
		}
		build.ADDQ(at.bStep, b)
	})
}

// each pairs the sums with their places in C or the gate, and returns the row after them.
func (p product) each(at cursor, sums []reg.VecVirtual, matrix int, emit func(reg.VecVirtual, op.Mem)) reg.Register {
	base := at.load(matrix)
	stride := at.load(abi.CRow)
	for i, s := range sums {
		j := i % p.row.count()
		emit(s, op.Mem{Base: base, Disp: p.row.offset(j)})
		if j == p.row.count()-1 {
			build.ADDQ(stride, base)
		}
	}
	return base
}

func (at cursor) inMode(mode, rows int, emit func()) {
	skip := label(fmt.Sprintf("notMode%d", mode), rows)
	build.TESTB(op.Imm(uint64(mode)), at.field(abi.Mode))
	build.JEQ(op.LabelRef(skip))
	emit()
	build.Label(skip)
}

func label(name string, rows int) string { return fmt.Sprintf("%s_%d", name, rows) }
