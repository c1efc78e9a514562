// Command gen writes the AVX2+FMA kernels. All strides are in bytes.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 32

// Predicates of VCMPPS and VCMPPD.
const (
	notLess = 0x15 // true for NaN
	greater = 0x1e // false for NaN
)

func main() {
	build.ConstraintExpr("amd64")
	product{single, 2}.function("avx2Mul32Wide")
	product{single, 1}.function("avx2Mul32Narrow")
	product{double, 2}.function("avx2Mul64")
	adam()
	transpose()
	build.Generate()
}

func begin(name, signature string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Pragma("noescape")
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
