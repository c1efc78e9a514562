package starts

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

const (
	// The descent has converged once no loading moves by more than this in a sweep.
	sparseTolerance = 1e-8
	// It ends sooner if it has spent sparseBudget multiply-adds, within these counts of sweeps.
	sparseBudget = 1e10
	fewestSweeps = 20
	mostSweeps   = 2000
	// Rows are updated in blocks, so that most of the work is matrix products.
	sweepBlock = 12
)

// Sparse returns r sparse principal components of the n standardised rows X
// that d decomposes, as the unit rows of an r × Features matrix. It minimises
//
//	½‖X − UV‖² + α‖V‖₁, where U's columns have norms of at most 1,
//
// by block coordinate descent from the ordinary components. That is the problem
// of scikit-learn's SparsePCA, with α = sparsity × √n. So sparsity, from 0 up to
// 1, is a threshold on the correlation of a feature with a component's scores.
//
// A component that would be all zeros keeps its largest loading, and no two
// components are the same single feature. With a sparsity of 0, and past the
// rank, the rows are those of d.Components.
func Sparse(ctx context.Context, d *pca.Decomposition, r int, sparsity float64) (*mat.Dense, error) {
	if r < 1 || r > d.Features {
		return nil, fmt.Errorf("cannot find %d sparse components of %d features; ask for 1 to %d", r, d.Features, d.Features)
	}
	if !(sparsity >= 0 && sparsity < 1) {
		return nil, fmt.Errorf("the sparsity is %g; make it at least 0 and below 1", sparsity)
	}
	components := d.Components(r)
	if sparsity == 0 || d.Rank() == 0 {
		return components, nil
	}
	f := newFactors(d, min(r, d.Rank()), sparsity)
	for range f.sweeps() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if f.updateLoadings() < sparseTolerance {
			break
		}
		f.updateScores()
	}
	for j := range f.loadings.Rows {
		if row := f.loadings.Row(j); largest(row) != 0 {
			floats.ScaleTo(components.RawRowView(j), math.Copysign(1/norm(row), largest(row)), row)
		}
	}
	return components, nil
}

// factors approximates data by scoresᵀ × loadings.
type factors struct {
	// data stands for X/√n. It has the same products of columns, and only as many rows as the rank.
	data             linalg.View
	scores, loadings linalg.View // Uᵀ and V
	threshold        float64
}

func newFactors(d *pca.Decomposition, r int, threshold float64) *factors {
	data := linalg.NewView(d.Rank(), d.Features)
	variances := make([]float64, d.Features)
	for i, value := range d.Values {
		row := data.Row(i)
		floats.ScaleTo(row, math.Sqrt(value), d.Vectors[i*d.Features:][:d.Features])
		for j, x := range row {
			variances[j] += float64(x * x)
		}
	}
	// Each standardised feature that varies has the variance n/(n − 1), which this takes out.
	floats.Scale(1/math.Sqrt(slices.Max(variances)), data.Data)

	f := &factors{data: data, scores: linalg.NewView(r, data.Rows), loadings: linalg.NewView(r, data.Cols), threshold: threshold}
	for j := range r {
		f.scores.Row(j)[j] = 1
		copy(f.loadings.Row(j), data.Row(j))
	}
	return f
}

// sweeps depends on the sizes alone, and on no clock, so that the result is repeatable.
func (f *factors) sweeps() int {
	r := float64(f.loadings.Rows)
	rank := float64(f.data.Rows)
	features := float64(f.data.Cols)
	work := float64(2*r*rank*features) + float64(2*r*r*(rank+features))
	return int(min(max(sparseBudget/work, fewestSweeps), mostSweeps))
}

// updateLoadings takes a step of the lasso for each component, and returns the largest change.
func (f *factors) updateLoadings() (change float64) {
	// alone marks the features that are the whole of an earlier component.
	alone := make([]bool, f.data.Cols)
	before := slices.Clone(f.loadings.Data)
	descend(f.loadings, f.scores, f.data, func(row []float64, weight float64) {
		shrink(row, f.threshold/weight, alone)
	})
	for i, x := range f.loadings.Data {
		change = max(change, math.Abs(x-before[i]))
	}
	return change
}

// updateScores fits each component's scores to what the others leave, within the unit ball.
func (f *factors) updateScores() {
	descend(f.scores, f.loadings, f.data.T(), func(row []float64, _ float64) {
		floats.Scale(1/max(norm(row), 1), row)
	})
}

// descend lowers ‖data − fixedᵀ × free‖² by one row of free after another. Each
// becomes its least-squares solution, which constrain then alters in place. The
// weight is the squared norm of that row of fixed.
func descend(free, fixed, data linalg.View, constrain func(row []float64, weight float64)) {
	r := free.Rows
	gram := linalg.NewView(r, r)
	linalg.Multiply(gram, fixed, fixed.T(), 0)
	slopes := linalg.NewView(r, free.Cols)
	linalg.Multiply(slopes, fixed, data, 0)

	step := make([]float64, free.Cols)
	for top := 0; top < r; top += sweepBlock {
		bottom := min(top+sweepBlock, r)
		linalg.Multiply(slopes.Slice(top, bottom, 0, free.Cols), gram.Slice(top, bottom, 0, r), free, linalg.Subtract)
		for j := top; j < bottom; j++ {
			const negligible = 1e-24
			weight := gram.Row(j)[j]
			if weight < negligible {
				continue
			}
			row := free.Row(j)
			copy(step, row)
			linalg.AddScaled(row, 1/weight, slopes.Row(j))
			constrain(row, weight)
			floats.SubTo(step, row, step)
			for later := j + 1; later < bottom; later++ {
				linalg.AddScaled(slopes.Row(later), -gram.Row(later)[j], step)
			}
		}
	}
}

// shrink moves each loading towards 0 by the threshold. If that would leave none
// of the component's own, the largest stays whole, so that its scores can still
// turn towards a feature that the other components explain poorly.
func shrink(row []float64, threshold float64, alone []bool) {
	best := slices.Index(alone, false)
	survivors := 0
	survivor := 0
	for j, x := range row {
		if !alone[j] && math.Abs(x) > math.Abs(row[best]) {
			best = j
		}
		if math.Abs(x) > threshold {
			survivors++
			survivor = j
		}
	}
	if survivors == 0 || survivors == 1 && alone[survivor] {
		kept := row[best]
		clear(row)
		row[best] = kept
		alone[best] = true
		return
	}
	for j, x := range row {
		row[j] = x - max(-threshold, min(x, threshold))
	}
	if survivors == 1 {
		alone[survivor] = true
	}
}

func norm(v []float64) float64 { return math.Sqrt(linalg.Dot(v, v)) }

// largest returns the entry of largest magnitude.
func largest(v []float64) (entry float64) {
	for _, x := range v {
		if math.Abs(x) > math.Abs(entry) {
			entry = x
		}
	}
	return entry
}
