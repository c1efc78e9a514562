package main

// adam follows kernel.adamPortable operation for operation.
func adam() {
	const (
		keep1 = iota
		take1
		keep2
		take2
		rate
		rootScale
		epsilon
		leastG
		leastM
		leastV
		g
		m
		v
		t
	)
	begin("asmAdam", 48)
	arguments("weights", "first", "second", "gradient", "factors", "count")
	for factor := range leastV + 1 {
		emit("VLD1R.P 4(R4), [V%d.S4]", factor)
	}
	flush := func(x, least int) {
		emit("LARGER4S(%d, %d, %d)", t, least, x)
		emit("ANDNOT(%d, %[1]d, %d)", x, t)
	}
	emit("LSL $1, R5")
	repeat("next", "R5", func() {
		emit("VLD1.P 16(R3), [V%d.S4]", g)
		flush(g, leastG)

		emit("// First moment")
		emit("VLD1 (R1), [V%d.S4]", m)
		emit("MUL4S(%d, %[1]d, %d)", m, keep1)
		emit("MUL4S(%d, %d, %d)", t, g, take1)
		emit("ADD4S(%d, %[1]d, %d)", m, t)
		flush(m, leastM)
		emit("VST1.P [V%d.S4], 16(R1)", m)

		emit("// Second moment")
		emit("VLD1 (R2), [V%d.S4]", v)
		emit("MUL4S(%d, %[1]d, %d)", v, keep2)
		emit("MUL4S(%d, %d, %d)", t, g, take2)
		emit("MUL4S(%d, %[1]d, %d)", t, g)
		emit("ADD4S(%d, %[1]d, %d)", v, t)
		emit("MAX4S(%d, %[1]d, %d)", v, leastV)
		emit("VST1.P [V%d.S4], 16(R2)", v)

		emit("// Weight")
		emit("SQRT4S(%d, %[1]d)", v)
		emit("MUL4S(%d, %[1]d, %d)", v, rootScale)
		emit("ADD4S(%d, %[1]d, %d)", v, epsilon)
		emit("MUL4S(%d, %[1]d, %d)", m, rate)
		emit("DIV4S(%d, %[1]d, %d)", m, v)
		emit("VLD1 (R0), [V%d.S4]", t)
		emit("SUB4S(%d, %[1]d, %d)", t, m)
		emit("VST1.P [V%d.S4], 16(R0)", t)
	})
	emit("RET")
}
