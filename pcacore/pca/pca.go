// Package pca standardises data, finds its principal components and whitens
// it, all in float64.
package pca

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Eigenvalues at or below this share of the largest count as zero.
const negligible = 1e-10

const blockRows = 256

// Decomposition holds the eigenpairs of a sample covariance (divisor n − 1)
// whose eigenvalues are not zero, largest first.
type Decomposition struct {
	Features int
	Values   []float64
	// Vectors has a row of Features entries for each value. A row's entry of
	// largest magnitude is positive.
	Vectors []float64
}

// Fit centres x and decomposes the smaller of its covariance and Gram matrices.
func Fit(x Rows) (*Decomposition, error) {
	if x.N < 2 || x.P < 1 {
		return nil, errors.New("PCA needs at least two rows and one column")
	}
	centred := centre(x)
	var wide *mat.Dense
	var scatter *mat.SymDense
	if x.N < x.P {
		centred.Blocks(x.N, func(_ int, all *mat.Dense) { wide = all })
		scatter = linalg.Outer(wide)
	} else {
		scatter = mat.NewSymDense(x.P, nil)
		centred.Blocks(blockRows, func(_ int, block *mat.Dense) { linalg.AddOuter(scatter, block.T()) })
	}

	values, vectors, err := positiveEigenpairs(scatter)
	if err != nil || len(values) == 0 {
		return &Decomposition{Features: x.P}, err
	}
	if wide != nil {
		vectors = linalg.Mul(vectors, wide)
	}
	for i := range values {
		normalise(vectors.RawRowView(i))
	}
	floats.Scale(1/float64(x.N-1), values)
	return &Decomposition{x.P, values, vectors.RawMatrix().Data}, nil
}

// centre measures from the first row, so that a constant column becomes
// exactly 0 and rounding adds no direction of its own.
func centre(x Rows) Rows {
	origin, mean := make([]float64, x.P), make([]float64, x.P)
	x.Read(0, origin)
	x.each(func(row []float64) {
		floats.Sub(row, origin)
		floats.Add(mean, row)
	})
	floats.AddScaledTo(mean, origin, 1/float64(x.N), mean)
	return x.Map(func(row []float64) { floats.Sub(row, mean) })
}

func positiveEigenpairs(s *mat.SymDense) (values []float64, rows *mat.Dense, err error) {
	if trace := s.Trace(); math.IsNaN(trace) || math.IsInf(trace, 0) {
		return nil, nil, errors.New("PCA needs finite values")
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(s, true) {
		return nil, nil, errors.New("the eigenvalue solver did not converge")
	}
	ascending := eigen.RawValues()
	last := len(ascending) - 1
	for i := last; i >= 0 && ascending[i] > max(negligible*ascending[last], 0); i-- {
		values = append(values, ascending[i])
	}
	if len(values) == 0 {
		return nil, nil, nil
	}
	rows = mat.NewDense(len(values), len(ascending), nil)
	for i := range values {
		mat.Col(rows.RawRowView(i), last-i, eigen.RawQ())
	}
	return values, rows, nil
}

// normalise gives v unit length and makes its largest entry positive.
func normalise(v []float64) {
	largest := v[0]
	for _, x := range v {
		if math.Abs(x) > math.Abs(largest) {
			largest = x
		}
	}
	floats.Scale(math.Copysign(1/floats.Norm(v, 2), largest), v)
}

// Rank is the number of eigenvalues that are not zero.
func (d *Decomposition) Rank() int { return len(d.Values) }

// Count returns the fewest components whose share of the variance reaches the
// threshold. A threshold of 1 gives the rank.
func (d *Decomposition) Count(threshold float64) int {
	// The slack keeps rounding from deciding an exact tie, such as 2 of 4 equal values.
	missing := (threshold - 1e-12) * floats.Sum(d.Values)
	for i, value := range d.Values {
		if missing -= value; missing <= 0 && threshold < 1 {
			return i + 1
		}
	}
	return d.Rank()
}

// Share returns the share of the variance in the first r components.
func (d *Decomposition) Share(r int) float64 {
	return floats.Sum(d.Values[:min(r, d.Rank())]) / floats.Sum(d.Values)
}

// Components returns the first r components as the rows of an r × Features
// matrix, for 1 ≤ r ≤ Features. Rows past the rank complete it orthonormally.
func (d *Decomposition) Components(r int) *mat.Dense {
	w := mat.NewDense(r, d.Features, nil)
	copy(w.RawMatrix().Data, d.Vectors)
	if r > d.Rank() {
		complete(w, d.Rank())
	}
	return w
}

// complete fills the rows of w from known onwards. Each starts as the axis
// that the earlier rows cover least, which is never close to their span.
func complete(w *mat.Dense, known int) {
	r, p := w.Dims()
	covered := make([]float64, p)
	for i := range r {
		row := w.RawRowView(i)
		if i >= known {
			row[floats.MinIdx(covered)] = 1
			for range 2 { // the second pass removes the rounding of the first
				for j := range i {
					floats.AddScaled(row, -floats.Dot(row, w.RawRowView(j)), w.RawRowView(j))
				}
			}
			normalise(row)
		}
		for j, x := range row {
			covered[j] += x * x
		}
	}
}
