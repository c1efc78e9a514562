package pcr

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

// A table is read this many columns at a time if it is wide, and rows if not.
const (
	blockColumns = 512
	blockRows    = 256
)

// Table is real data, read in pieces so that it needs no copy.
type Table struct {
	// Labels has an entry for each row.
	Labels []float64
	// Read fills dst with the given columns of a row. NaN marks a missing cell.
	Read func(row int, columns []int, dst []float64)
}

// Split names the rows and columns of a table to use.
type Split struct{ Train, Test, Columns []int }

// DrawColumns returns count of a table's columns in ascending order, or all if
// it has fewer. For one seed, a larger draw holds every smaller one.
func DrawColumns(total, count int, seed uint64) []int {
	columns := stream(seed, columnStream).Perm(max(total, 0))
	columns = columns[:max(min(count, total), 0)]
	slices.Sort(columns)
	return columns
}

// Regression holds the regressions of one split on every count of components.
type Regression struct {
	// Values are the training rows' eigenvalues of XᵀX/n that are not zero,
	// largest first. Their count is the rank.
	Values []float64

	mean   float64
	labels []float64   // of the test rows
	terms  linalg.View // what each component adds to each test row's prediction
}

// FitTable standardises the columns and centres the labels on the training rows.
// With more columns than training rows it reads each cell once, and holds only
// the products of rows with training rows.
func FitTable(ctx context.Context, t Table, s Split) (*Regression, error) {
	labels, err := labelsOf(t, s)
	if err != nil {
		return nil, err
	}
	r := &Regression{mean: labels.mean, labels: labels.test}
	p, err := formFor(s)(ctx, t, s, labels.centred, func([]float64) {})
	if err != nil {
		return nil, err
	}
	squares, vectors, err := eigenpairs(p.scatter)
	if err != nil {
		return nil, err
	}
	r.terms = product(vectors, p.test.T())
	for i, square := range squares {
		floats.Scale(linalg.Dot(vectors.Row(i), p.target)/square, r.terms.Row(i))
		r.Values = append(r.Values, square/float64(len(s.Train)))
	}
	if !allFinite(r.terms.Data) {
		return nil, errNotFinite
	}
	return r, nil
}

// problem predicts test × scatter⁺ × target.
type problem struct {
	scatter *mat.SymDense
	test    linalg.View
	target  []float64
}

// A form makes the problem of a split with the labels y. It gives each standardised
// training row to alter, whole or in pieces that start at an even column.
type form func(ctx context.Context, t Table, s Split, y []float64, alter func(row []float64)) (problem, error)

// formFor returns the form with the smaller scatter.
func formFor(s Split) form {
	if s.wide() {
		return gramForm
	}
	return covarianceForm
}

func (s Split) wide() bool { return len(s.Columns) > len(s.Train) }

// gramForm returns XXᵀ, TXᵀ and y, for training rows X and test rows T.
func gramForm(ctx context.Context, t Table, s Split, y []float64, alter func([]float64)) (problem, error) {
	n := len(s.Train)
	rows := slices.Concat(s.Train, s.Test)
	p := problem{mat.NewSymDense(n, nil), linalg.NewView(len(s.Test), n), y}
	buffer := linalg.NewView(len(rows), min(blockColumns, len(s.Columns)))
	for columns := range slices.Chunk(s.Columns, blockColumns) {
		if err := ctx.Err(); err != nil {
			return problem{}, err
		}
		block := buffer.Slice(0, len(rows), 0, len(columns))
		for i, row := range rows {
			t.Read(row, columns, block.Row(i))
			if err := finite(row, columns, block.Row(i)); err != nil {
				return problem{}, err
			}
		}
		scaler := pca.FitScaler(pca.Rows{N: n, P: len(columns), Read: func(i int, dst []float64) { copy(dst, block.Row(i)) }})
		for i := range rows {
			scaler.Apply(block.Row(i))
		}
		for i := range n {
			alter(block.Row(i))
		}
		x := top(block, n)
		linalg.Multiply(linalg.Upper(p.scatter), x, x.T(), linalg.Add|linalg.Triangle)
		linalg.Multiply(p.test, block.Slice(n, len(rows), 0, len(columns)), x.T(), linalg.Add)
	}
	return p, nil
}

// covarianceForm returns XᵀX, T and Xᵀy.
func covarianceForm(ctx context.Context, t Table, s Split, y []float64, alter func([]float64)) (problem, error) {
	m := len(s.Columns)
	p := problem{mat.NewSymDense(m, nil), linalg.NewView(len(s.Test), m), make([]float64, m)}
	var err error
	read := func(row int, dst []float64) {
		t.Read(row, s.Columns, dst)
		if err == nil {
			err = finite(row, s.Columns, dst)
		}
	}
	train := pca.Rows{N: len(s.Train), P: m, Read: func(i int, dst []float64) { read(s.Train[i], dst) }}
	scaler := pca.FitScaler(train)
	train.Map(scaler.Apply).Map(alter).Blocks(blockRows, func(first int, block *mat.Dense) {
		if ctx.Err() != nil {
			return
		}
		linalg.AddOuter(p.scatter, block.T())
		for i := range block.RawMatrix().Rows {
			linalg.AddScaled(p.target, y[first+i], block.RawRowView(i))
		}
	})
	for i, row := range s.Test {
		read(row, p.test.Row(i))
		scaler.Apply(p.test.Row(i))
	}
	if err != nil {
		return problem{}, err
	}
	return p, ctx.Err()
}

func finite(row int, columns []int, cells []float64) error {
	for j, cell := range cells {
		if math.IsInf(cell, 0) {
			return fmt.Errorf("row %d, column %d is %g; give it a finite number, or NaN if it is missing", row, columns[j], cell)
		}
	}
	return nil
}

// Count returns the fewest components whose share of the variance reaches the
// threshold. A threshold of 1 gives the rank.
func (r *Regression) Count(threshold float64) int { return count(r.Values, threshold) }

// Prediction is the regression on one count of components.
type Prediction struct {
	// Components is the count used. Capped tells that more were asked for than
	// the rank, and is false for Direct.
	Components int
	Capped     bool
	// Labels has an entry for each test row, and TestMSE is their mean squared error.
	Labels  []float64
	TestMSE float64
}

// Predict regresses on k components. A negative k counts as Zero.
func (r *Regression) Predict(k int) Prediction {
	used := max(min(k, len(r.Values)), 0)
	p := Prediction{Components: used, Capped: used < k && k != Direct, Labels: slices.Repeat([]float64{r.mean}, len(r.labels))}
	for i := range used {
		floats.Add(p.Labels, r.terms.Row(i))
	}
	p.TestMSE = meanSquaredError(p.Labels, r.labels)
	return p
}
