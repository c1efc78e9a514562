package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// These stand in for gonum's, whose order of summation depends on the processor.

// Dot returns xᵀy. y is at least as long as x.
func Dot(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	i := 0
	for ; i+4 <= len(x); i += 4 {
		a := (*[4]float64)(x[i : i+4])
		b := (*[4]float64)(y[i : i+4])
		s0 += float64(a[0] * b[0])
		s1 += float64(a[1] * b[1])
		s2 += float64(a[2] * b[2])
		s3 += float64(a[3] * b[3])
	}
	for ; i < len(x); i++ {
		s0 += float64(x[i] * y[i])
	}
	return (s0 + s1) + (s2 + s3)
}

// AddScaled adds factor × x to y. x is at least as long as y.
func AddScaled(y []float64, factor float64, x []float64) {
	x = x[:len(y)]
	for i := range y {
		y[i] += float64(factor * x[i])
	}
}

// Sum adds x in order.
func Sum(x []float64) (sum float64) {
	for _, value := range x {
		sum += value
	}
	return sum
}

// Norm returns the Frobenius norm of a matrix whose squares fit in float64.
func Norm(m *mat.Dense) float64 {
	var squares float64
	for i := range m.RawMatrix().Rows {
		squares += Dot(m.RawRowView(i), m.RawRowView(i))
	}
	return math.Sqrt(squares)
}
