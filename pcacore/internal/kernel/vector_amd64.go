package kernel

import (
	"time"

	"golang.org/x/sys/cpu"
)

const vectorName = "avx2"

func vectorFamilies() []Family {
	has := &cpu.X86
	switch {
	case !has.HasAVX2 || !has.HasFMA:
		return nil
	case !has.HasAVX512F || !has.HasAVX512DQ || !has.HasAVX512VL:
		return []Family{vector}
	case outruns(avx512(), vector):
		return []Family{avx512(), vector}
	}
	return []Family{vector, avx512()}
}

// outruns times two families' arithmetic, in under a millisecond. Some processors take two
// steps over a 512-bit vector, and no flag tells which. The bits are the same either way.
func outruns(a, b Family) bool {
	const (
		tries  = 8
		rounds = 10_000
		// Full-width units give a ratio near 2, and the others one near 1.
		margin = 1.3
	)
	var rates [2]float64
	for range tries {
		for i, f := range []Family{a, b} {
			began := time.Now()
			operations := f.Peak(rounds)
			rates[i] = max(rates[i], float64(operations)/time.Since(began).Seconds())
		}
	}
	return rates[0] > margin*rates[1]
}
