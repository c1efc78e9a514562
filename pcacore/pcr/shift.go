package pcr

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// rotation turns a plane by a share of a right angle.
type rotation struct{ sin, cos float64 }

func newRotation(shift float64) (rotation, error) {
	if !(shift >= 0 && shift <= 1) {
		return rotation{}, fmt.Errorf("the shift is %g; give a number from 0 to 1", shift)
	}
	sin, cos := math.Sincos(shift * math.Pi / 2)
	return rotation{sin, cos}, nil
}

func (r rotation) apply(a, b float64) (float64, float64) {
	return float64(r.cos*a) - float64(r.sin*b), float64(r.sin*a) + float64(r.cos*b)
}

// applyToPairs turns entries 0 and 1, then 2 and 3, and so on. An odd one at the end stays.
func (r rotation) applyToPairs(row []float64) {
	for j := 0; j+1 < len(row); j += 2 {
		row[j], row[j+1] = r.apply(row[j], row[j+1])
	}
}

// turn returns the components that the pre-training rows would give if each of
// their latent directions were turned towards a random direction of pure noise.
func (d *Draw) turn(components linalg.View, by rotation) linalg.View {
	head := len(d.model.head)
	towards := randomFrame(head, d.model.features-head, components.Cols-head, stream(d.seed, shiftStream))
	turned := linalg.NewView(components.Rows, head+towards.Cols)
	for i := range turned.Rows {
		row := turned.Row(i)
		copy(row, components.Row(i))
		noise := row[head:]
		for j := range head {
			before := linalg.Dot(noise, towards.Row(j))
			var after float64
			row[j], after = by.apply(row[j], before)
			linalg.AddScaled(noise, after-before, towards.Row(j))
		}
	}
	return turned
}

// randomFrame returns count orthonormal rows, uniformly distributed in some dimensions.
//
// Only the first coordinates, the used ones, have a meaning of their own. A
// rotation of the rest leaves row i just i + 1 entries there, the last of which
// is a χ. So the rows are short however many dimensions there are.
func randomFrame(count, dimensions, used int, rng *rand.Rand) linalg.View {
	unused := dimensions - used
	frame := linalg.NewView(count, used+min(count, unused))
	for j := range frame.Cols {
		for i := range count {
			switch place := j - used; {
			case place < i:
				frame.Row(i)[j] = rng.NormFloat64()
			case place == i:
				frame.Row(i)[j] = math.Sqrt(distuv.ChiSquared{K: float64(unused - i), Src: rng}.Rand())
			}
		}
	}
	for i := range count {
		row := frame.Row(i)
		for earlier := range i {
			linalg.AddScaled(row, -linalg.Dot(row, frame.Row(earlier)), frame.Row(earlier))
		}
		floats.Scale(1/math.Sqrt(linalg.Dot(row, row)), row)
	}
	return frame
}
