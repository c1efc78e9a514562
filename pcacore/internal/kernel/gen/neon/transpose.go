package main

// transpose works in 4 × 4 blocks, and swaps single elements, then pairs.
func transpose() {
	begin("asmTranspose", 48)
	arguments("dst", "src", "dstRow", "srcRow", "down", "across")
	emit("LSL $1, R4")
	repeat("down", "R4", func() {
		emit("MOVD R0, R6")
		emit("MOVD R1, R7")
		emit("LSL $1, R5, R9")
		repeat("across", "R9", func() {
			emit("MOVD R7, R8")
			for row := range 4 {
				emit("VLD1.P (R8)(R3), [V%d.S4]", row)
			}
			for i := range 4 {
				emit("VTRN%d V%d.S4, V%d.S4, V%d.S4", i%2+1, i/2*2+1, i/2*2, 4+i)
			}
			for column := range 4 {
				emit("VTRN%d V%d.D2, V%d.D2, V0.D2", column/2+1, 6+column%2, 4+column%2)
				emit("VST1.P [V0.S4], (R6)(R2)")
			}
			emit("ADD $%d, R7", vectorBytes)
		})
		emit("ADD $%d, R0", vectorBytes)
		emit("ADD R3<<2, R1")
	})
	emit("RET")
}
