package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// row says which vectors hold one row of a panel: first the long ones, of 512 bits, and then the short ones, of 256.
type row struct{ long, short int }

func (r row) count() int { return r.long + r.short }

// offset is the place of a row's vector j, in bytes.
func (r row) offset(j int) int { return (j + min(j, r.long)) * vectorBytes }

// vectors returns the registers of some rows, one row after another.
func (r row) vectors(rows int) []reg.VecVirtual {
	v := make([]reg.VecVirtual, rows*r.count())
	for i := range v {
		if i%r.count() < r.long {
			v[i] = build.ZMM()
		} else {
			v[i] = build.YMM()
		}
	}
	return v
}

func (r row) zeros(rows int) []reg.VecVirtual {
	v := r.vectors(rows)
	for _, x := range v {
		build.VXORPS(x, x, x)
	}
	return v
}

// first is a row of only this one's first vector, which is its longest.
func (r row) first() row {
	if r.long > 0 {
		return row{long: 1}
	}
	return row{short: 1}
}

// asLongAs returns the part of x that is as long as another vector.
func asLongAs(other, x reg.VecVirtual) reg.Register {
	if other.Size() == vectorBytes {
		return x.AsY()
	}
	return x
}
