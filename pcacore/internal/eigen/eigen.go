// Package eigen finds the eigenvalues and eigenvectors of symmetric matrices.
// It reduces a matrix to tridiagonal form with Householder reflections and
// solves that by divide and conquer, so that most of the work is matrix
// products. Errors are a small multiple of ε times the matrix's norm.
//
// Every function overwrites its matrix. As in linalg,
// float64() around a product keeps the bits the same on every processor.
package eigen

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/gonum"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

const (
	epsilon = 0x1p-53
	// A matrix is scaled so that its largest entry is near 1. Anything below tiny
	// then counts as zero, which keeps squares and quotients within range.
	tiny = epsilon * epsilon
)

// ErrNotFinite is the error for a matrix that holds NaN or an infinity.
var ErrNotFinite = errors.New("the matrix has an entry that is not finite")

// System is a solved matrix.
type System struct {
	// Values are the eigenvalues, largest first.
	Values []float64

	reduced *tridiagonal
	vectors linalg.View // of the tridiagonal matrix, as rows
	order   []int       // the row for each value
}

// Solve decomposes s, and keeps its memory. It needs two more matrices of that size.
func Solve(s *mat.SymDense) (*System, error) { return SolveOn(nil, s) }

// SolveOn is Solve with its products, and those of Vectors, on the cores of a team.
func SolveOn(cores *team.Team, s *mat.SymDense) (*System, error) {
	t, err := reduce(cores, s)
	if err != nil {
		return nil, err
	}
	values, vectors := divideAndConquer(cores, t.diagonal, t.beside)
	system := &System{reduced: t, vectors: vectors, order: ascending(values)}
	slices.Reverse(system.order)
	for _, i := range system.order {
		system.Values = append(system.Values, t.unscale(values[i]))
	}
	return system, nil
}

// Vectors returns the unit eigenvectors of the first count ≥ 1 values, as rows.
// The bits of a row do not depend on count.
func (s *System) Vectors(count int) *mat.Dense {
	rows := mat.NewDense(count, len(s.Values), nil)
	for i, from := range s.order[:count] {
		rows.SetRow(i, s.vectors.Row(from))
	}
	s.reduced.reflectBack(linalg.ViewOf(rows))
	return rows
}

// Values returns the eigenvalues of s, largest first. Its last step is gonum's,
// whose rounding depends on the processor.
func Values(s *mat.SymDense) ([]float64, error) {
	t, err := reduce(nil, s)
	if err != nil {
		return nil, err
	}
	values := t.diagonal
	if !(gonum.Implementation{}).Dsterf(len(values), values, t.beside) {
		return nil, errors.New("the eigenvalue solver did not converge")
	}
	for i, value := range values {
		values[i] = t.unscale(value)
	}
	slices.Reverse(values)
	return values, nil
}

// Extremes returns the smallest and largest eigenvalue of s, or NaN if s is not finite.
func Extremes(s *mat.SymDense) (low, high float64) {
	t, err := reduce(nil, s)
	if err != nil {
		return math.NaN(), math.NaN()
	}
	return t.unscale(-t.largest(-1)), t.unscale(t.largest(1))
}

// Largest returns the largest eigenvalue of s, or NaN if s is not finite.
func Largest(s *mat.SymDense) float64 {
	t, err := reduce(nil, s)
	if err != nil {
		return math.NaN()
	}
	return t.unscale(t.largest(1))
}

// largest bisects for the largest eigenvalue of sign × t. It is at least any
// diagonal entry, and Gershgorin's discs bound it from above.
func (t *tridiagonal) largest(sign float64) float64 {
	low := math.Inf(-1)
	high := math.Inf(-1)
	before := 0.0
	for i, d := range t.diagonal {
		d := float64(sign * d)
		after := math.Abs(t.beside[i])
		low = max(low, d)
		high = max(high, d+before+after)
		before = after
	}
	for {
		middle := float64((low + high) / 2)
		if middle <= low || middle >= high || high-low < tiny {
			return high
		}
		if t.below(sign, middle) {
			high = middle
		} else {
			low = middle
		}
	}
}

// below tells whether xI − sign × t has only positive pivots, which puts every
// eigenvalue of sign × t below x.
func (t *tridiagonal) below(sign, x float64) bool {
	var carried float64
	for i, d := range t.diagonal {
		pivot := x - float64(sign*d) - carried
		if pivot <= 0 {
			return false
		}
		carried = t.beside[i] * t.beside[i] / pivot
	}
	return true
}
