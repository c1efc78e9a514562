package eigen

import "github.com/pcsweep/pcsweep/pcacore/internal/linalg"

// addSymmetric adds Ax to y, reading the upper triangle of A once: each entry
// serves both its row and its column.
func addSymmetric(y []float64, a linalg.View, x []float64) {
	const band = 4
	for top := 0; top < a.Rows; top += band {
		bottom := min(top+band, a.Rows)
		for i := top; i < bottom; i++ {
			row := a.Row(i)
			y[i] += float64(row[i] * x[i])
			for j := i + 1; j < bottom; j++ {
				y[i] += float64(row[j] * x[j])
				y[j] += float64(row[j] * x[i])
			}
		}
		if bottom < a.Rows {
			addBand((*[band]float64)(y[top:]), (*[band]float64)(x[top:]), y[bottom:], x[bottom:], a.Slice(top, bottom, bottom, a.Rows))
		}
	}
}

// addBand adds Bx to near and Bᵀu to y, for a B of four rows.
func addBand(near, u *[4]float64, y, x []float64, b linalg.View) {
	r0 := b.Row(0)
	r1 := b.Row(1)
	r2 := b.Row(2)
	r3 := b.Row(3)
	x = x[:len(r0)]
	y = y[:len(r0)]
	s0 := near[0]
	s1 := near[1]
	s2 := near[2]
	s3 := near[3]
	for j, xj := range x {
		b0 := r0[j]
		b1 := r1[j]
		b2 := r2[j]
		b3 := r3[j]
		y[j] += (float64(b0*u[0]) + float64(b1*u[1])) + (float64(b2*u[2]) + float64(b3*u[3]))
		s0 += float64(b0 * xj)
		s1 += float64(b1 * xj)
		s2 += float64(b2 * xj)
		s3 += float64(b3 * xj)
	}
	near[0] = s0
	near[1] = s1
	near[2] = s2
	near[3] = s3
}

// subtractTwo takes ax + by from z.
func subtractTwo(z []float64, a float64, x []float64, b float64, y []float64) {
	x = x[:len(z)]
	y = y[:len(z)]
	for i := range z {
		z[i] -= float64(a*x[i]) + float64(b*y[i])
	}
}

// rotate replaces x and y by cx + sy and cy − sx.
func rotate(x, y []float64, c, s float64) {
	y = y[:len(x)]
	for i, a := range x {
		x[i], y[i] = float64(c*a)+float64(s*y[i]), float64(c*y[i])-float64(s*a)
	}
}
