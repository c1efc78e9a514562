package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// cholesky is the lower triangle L of a matrix C = L Lᵀ; row i has i+1 entries. Unlike mat.Cholesky it grows
// by a row without a copy, which pending points need, and rounding errors cannot make it fail.
type cholesky [][]float64

// triangle allocates the lower triangle of an n × n matrix.
func triangle(n int) [][]float64 {
	entries := make([]float64, n*(n+1)/2)
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = entries[:i+1]
		entries = entries[i+1:]
	}
	return rows
}

// grow takes the next row of C up to the diagonal, and overwrites it with that of L.
func (l cholesky) grow(row []float64) cholesky {
	n := len(l)
	l.forward(row[:n])
	pivot := row[n] - floats.Dot(row[:n], row[:n])
	row[n] = math.Sqrt(max(pivot, leastNugget)) // only rounding can take a pivot below the nugget
	return append(l, row)
}

// forward overwrites b with L⁻¹ b.
func (l cholesky) forward(b []float64) {
	for i, row := range l {
		b[i] = (b[i] - floats.Dot(row[:i], b[:i])) / row[i]
	}
}

// backward overwrites b with L⁻ᵀ b.
func (l cholesky) backward(b []float64) {
	for i := len(l) - 1; i >= 0; i-- {
		b[i] /= l[i][i]
		floats.AddScaled(b[:i], -b[i], l[i][:i])
	}
}

func (l cholesky) logDeterminant() float64 {
	sum := 0.0
	for i, row := range l {
		sum += 2 * math.Log(row[i])
	}
	return sum
}

// invert writes the lower triangle of C⁻¹ = L⁻ᵀ L⁻¹ to inverse. It needs a second triangle as scratch.
func (l cholesky) invert(inverse, scratch [][]float64) {
	n := len(l)
	column := func(j int) []float64 { return scratch[n-1-j] } // of L⁻¹, from the diagonal down
	for j := range n {
		c := column(j)
		c[0] = 1 / l[j][j]
		for i := j + 1; i < n; i++ {
			c[i-j] = -floats.Dot(l[i][j:i], c[:i-j]) / l[i][i]
		}
	}
	for i, row := range inverse {
		for j := range row {
			row[j] = floats.Dot(column(i), column(j)[i-j:])
		}
	}
}
