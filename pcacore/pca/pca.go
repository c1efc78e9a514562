// Package pca standardises data, finds its principal components and whitens
// it, all in float64.
package pca

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/eigen"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/team"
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
// With at least as many rows as columns it holds no copy of x, and works in four
// p × p matrices. With fewer, the components take the place of one copy.
func Fit(x Rows) (*Decomposition, error) { return FitOn(nil, x) }

// FitOn is Fit with its products on the cores of a team, and has the same bits. Only the caller's goroutine reads the rows.
func FitOn(cores *team.Team, x Rows) (*Decomposition, error) {
	if x.N < 2 || x.P < 1 {
		return nil, errors.New("PCA needs at least two rows and one column")
	}
	centred := centre(x)
	var wide *mat.Dense
	scatter := mat.NewSymDense(min(x.N, x.P), nil)
	addOuter := func(a linalg.View) {
		linalg.MultiplyOn(cores, linalg.Upper(scatter), a, a.T(), linalg.Add|linalg.Triangle)
	}
	if x.N < x.P {
		centred.Blocks(x.N, func(_ int, all *mat.Dense) { wide = all })
		addOuter(linalg.ViewOf(wide))
	} else {
		centred.Blocks(blockRows, func(_ int, block *mat.Dense) { addOuter(linalg.ViewOf(block).T()) })
	}

	system, err := eigen.SolveOn(cores, scatter)
	if err != nil || math.IsInf(system.Values[0], 0) {
		return nil, errors.New("PCA needs finite values")
	}
	values := system.Values
	if rank := slices.IndexFunc(values, func(v float64) bool { return v <= max(negligible*values[0], 0) }); rank == 0 {
		return &Decomposition{Features: x.P}, nil
	} else if rank > 0 {
		values = values[:rank]
	}
	vectors := system.Vectors(len(values))
	if wide != nil {
		vectors = combineRows(cores, vectors, wide)
	}
	for i := range values {
		normalise(vectors.RawRowView(i))
	}
	floats.Scale(1/float64(x.N-1), values)
	return &Decomposition{x.P, values, vectors.RawMatrix().Data}, nil
}

// combineRows returns UX in the memory of X, for a U with no more rows than X.
func combineRows(cores *team.Team, u, x *mat.Dense) *mat.Dense {
	const blockColumns = 1024
	weights := linalg.ViewOf(u)
	rows := linalg.ViewOf(x)
	buffer := linalg.NewView(weights.Rows, min(blockColumns, rows.Cols))
	for left := 0; left < rows.Cols; left += blockColumns {
		right := min(left+blockColumns, rows.Cols)
		block := buffer.Slice(0, weights.Rows, 0, right-left)
		linalg.MultiplyOn(cores, block, weights, rows.Slice(0, rows.Rows, left, right), 0)
		linalg.Copy(rows.Slice(0, weights.Rows, left, right), block)
	}
	return mat.NewDense(weights.Rows, rows.Cols, rows.Data[:weights.Rows*rows.Cols])
}

// centre measures from the first row, so that a constant column becomes
// exactly 0 and rounding adds no direction of its own.
func centre(x Rows) Rows {
	origin := make([]float64, x.P)
	mean := make([]float64, x.P)
	x.Read(0, origin)
	x.each(func(row []float64) {
		floats.Sub(row, origin)
		floats.Add(mean, row)
	})
	floats.Scale(1/float64(x.N), mean)
	floats.Add(mean, origin)
	return x.Map(func(row []float64) { floats.Sub(row, mean) })
}

// normalise gives v unit length and makes its largest entry positive.
func normalise(v []float64) {
	largest := v[0]
	for _, x := range v {
		if math.Abs(x) > math.Abs(largest) {
			largest = x
		}
	}
	floats.Scale(math.Copysign(1/math.Sqrt(linalg.Dot(v, v)), largest), v)
}

// Rank is the number of eigenvalues that are not zero.
func (d *Decomposition) Rank() int { return len(d.Values) }

// Count returns the fewest components whose share of the variance reaches the
// threshold. A threshold of 1 gives the rank.
func (d *Decomposition) Count(threshold float64) int {
	// The slack keeps rounding from deciding an exact tie, such as 2 of 4 equal values.
	missing := float64((threshold - 1e-12) * linalg.Sum(d.Values))
	for i, value := range d.Values {
		missing -= value
		if missing <= 0 && threshold < 1 {
			return i + 1
		}
	}
	return d.Rank()
}

// Share returns the share of the variance in the first r components.
func (d *Decomposition) Share(r int) float64 {
	return linalg.Sum(d.Values[:min(r, d.Rank())]) / linalg.Sum(d.Values)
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
					linalg.AddScaled(row, -linalg.Dot(row, w.RawRowView(j)), w.RawRowView(j))
				}
			}
			normalise(row)
		}
		for j, x := range row {
			covered[j] += float64(x * x)
		}
	}
}
