package main

// blend follows kernel.blendPortable operation for operation.
func blend() {
	const (
		a = iota
		b
		least
		sum
		t
	)
	begin("asmBlend", 32)
	arguments("y", "x", "factors", "count")
	for factor := range least + 1 {
		emit("VLD1R.P 4(R2), [V%d.S4]", factor)
	}
	emit("LSL $1, R3")
	repeat("next", "R3", func() {
		emit("VLD1 (R0), [V%d.S4]", sum)
		emit("VLD1.P 16(R1), [V%d.S4]", t)
		emit("MUL4S(%d, %[1]d, %d)", sum, a)
		emit("MUL4S(%d, %[1]d, %d)", t, b)
		emit("ADD4S(%d, %[1]d, %d)", sum, t)
		emit("LARGER4S(%d, %d, %d)", t, least, sum)
		emit("ANDNOT(%d, %[1]d, %d)", sum, t)
		emit("VST1.P [V%d.S4], 16(R0)", sum)
	})
	emit("RET")
}
