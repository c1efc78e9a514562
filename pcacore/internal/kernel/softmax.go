package kernel

import "math"

// Softmaxed is what a softmax learns of each sample. Assembly writes it by position.
type Softmaxed struct {
	// Top is the largest logit, and Sum the sum of exp(logit − Top).
	Top, Sum [Narrow]float32
	// Class has the largest result as rounded, with ties to the lowest, so
	// that a reader of the probabilities agrees.
	Class [Narrow]int32
}

// expTerms are the constants of exp(x) = 2ⁿ·exp(x − n·ln 2), for x ≤ 0.
// Assembly reads them by position.
var expTerms = struct {
	// Under exp(least), a probability would only breed slow denormal gradients.
	least, log2e float32
	// Adding rounder leaves n + 127, a float32's exponent, in the lowest bits.
	rounder, ln2High, ln2Low float32
	taylor                   [8]float32 // highest power first
}{
	least: -60, log2e: math.Log2E,
	rounder: 0x1.8p23 + 127, ln2High: 355.0 / 512, ln2Low: math.Ln2 - 355.0/512,
	taylor: [8]float32{1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1},
}

// exp rounds each product, so that no compiler fuses it and every family gives the same bits.
func exp(x float32) float32 {
	c := &expTerms
	if x < c.least {
		return 0
	}
	shifted := float32(x*c.log2e) + c.rounder
	n := shifted - c.rounder
	rest := x - float32(n*c.ln2High) - float32(n*c.ln2Low)
	sum := c.taylor[0]
	for _, term := range c.taylor[1:] {
		sum = float32(sum*rest) + term
	}
	return float32(sum * math.Float32frombits(math.Float32bits(shifted)<<23))
}

func softmaxPortable(z []float32, scale float32, out *Softmaxed) {
	for i := range Narrow {
		top := z[i]
		for at := i; at < len(z); at += Narrow {
			if z[at] > top {
				top = z[at]
			}
		}
		var sum, best float32
		for at := i; at < len(z); at += Narrow {
			z[at] = exp(z[at] - top)
			sum += z[at]
		}
		out.Top[i] = top
		out.Sum[i] = sum
		out.Class[i] = 0
		for at, factor := i, scale/sum; at < len(z); at += Narrow {
			z[at] *= factor
			if z[at] > best {
				best = z[at]
				out.Class[i] = int32(at / Narrow)
			}
		}
	}
}
