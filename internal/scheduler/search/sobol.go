package search

import (
	"math/bits"
	"math/rand/v2"
)

// sobol follows a Sobol sequence with a linear matrix scramble and a digital shift (Matoušek, 1998).
// Dimensions beyond the table of direction numbers are random.
type sobol struct{ seed int64 }

func (x sobol) Propose(s Space, history []Observation, n int) []Point {
	return propose(s, history, n, x.seed, x.chooser(s))
}

func (sobol) Batch(done, total int) int { return max(total-done, 0) }

func (x sobol) chooser(s Space) chooser {
	axes := make([]axis, min(len(s), len(directions)))
	for i := range axes {
		axes[i] = newAxis(i).scrambled(stream(x.seed, 's', i))
	}
	return func(index int, r *rand.Rand, _ taken) Point {
		return s.point(func(i int) float64 {
			if i >= len(axes) {
				return s[i].value(r.Float64())
			}
			return s[i].value(axes[i].at(index))
		})
	}
}

// axis is one coordinate of the sequence, in binary fractions of 32 bits.
type axis struct {
	columns [32]uint32
	shift   uint32
}

func newAxis(dimension int) axis {
	var a axis
	d := directions[dimension]
	degree := len(d.initial)
	for j := range a.columns {
		switch {
		case degree == 0:
			a.columns[j] = 1 << (31 - j)
		case j < degree:
			a.columns[j] = d.initial[j] << (31 - j)
		default:
			a.columns[j] = a.columns[j-degree] >> degree
			for k := 1; k <= degree; k++ {
				a.columns[j] ^= (d.polynomial >> (degree - k) & 1) * a.columns[j-k]
			}
		}
	}
	return a
}

// scrambled lets each digit flip a random set of the less significant ones, which keeps the sequence's balance.
func (a axis) scrambled(r *rand.Rand) axis {
	b := axis{shift: r.Uint32()}
	for digit := range 32 {
		bit := uint32(1) << digit
		flips := bit | r.Uint32()&(bit-1)
		for j, column := range a.columns {
			if column&bit != 0 {
				b.columns[j] ^= flips
			}
		}
	}
	return b
}

func (a axis) at(index int) float64 {
	v := a.shift
	for gray := uint32(index ^ index>>1); gray != 0; gray &= gray - 1 {
		v ^= a.columns[bits.TrailingZeros32(gray)]
	}
	return float64(v) / (1 << 32)
}
