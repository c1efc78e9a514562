// Package abi tells the assembly generators where package kernel keeps things.
// They cannot import it, since it does not build without their output.
package abi

// The offsets of kernel.panel's fields.
const (
	A = 8 * iota
	B
	C
	Gate
	Ahead
	M
	K
	ARow
	AStep
	BStep
	CRow
	AheadStep
	Mode
)

// The bits of kernel.Mode.
const (
	Add = 1 << iota
	ReLU
	Gated
)

// The places of kernel.expTerms' fields, and their count.
const (
	Least = iota
	Log2E
	Rounder
	Ln2High
	Ln2Low
	Taylor
	ExpTerms = Taylor + 8
)
