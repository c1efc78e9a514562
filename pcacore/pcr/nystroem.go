package pcr

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Kernel describes kernel PCA with k(a, b) = exp(−Gamma × ‖a − b‖²/m) for m
// features, which is scikit-learn's "rbf" with gamma = Gamma/m.
type Kernel struct {
	Gamma float64
	// Landmarks counts the training rows, from the first, through which Nyström's
	// method approximates the kernel. With all of them it is exact.
	Landmarks int
}

func (k Kernel) check() error {
	if !(k.Gamma >= 1/largest && k.Gamma <= largest) || k.Landmarks < 2 {
		return fmt.Errorf("a kernel has the gamma %g and %d landmarks; give it a gamma from %g to %g, and at least 2 landmarks", k.Gamma, k.Landmarks, 1/largest, largest)
	}
	return nil
}

// Rows are mapped this many at a time. The landmarks are read again for each such block.
const kernelRows = 1024

// cells is the training rows, and then the test rows, of some data.
type cells struct {
	train, test, columns int
	// block returns the rows from top up to bottom, and the columns from left up to right.
	block func(top, bottom, left, right int) linalg.View
}

// nystroem maps a row to features whose products approximate the kernel.
type nystroem struct {
	cells     cells
	landmarks int
	gamma     float64
	// root is Λ^(−1/2)Uᵀ, for the landmarks' kernel matrix UΛUᵀ.
	root linalg.View
	// origin is the mean of the landmarks' features. Measuring from it keeps the scatter accurate.
	origin []float64
}

func newNystroem(ctx context.Context, c cells, k Kernel) (*nystroem, error) {
	m := &nystroem{cells: c, landmarks: min(k.Landmarks, c.train), gamma: k.Gamma / float64(c.columns)}
	matrix, err := m.kernel(ctx, 0, m.landmarks)
	if err != nil {
		return nil, err
	}
	values, root, err := eigenpairs(mat.NewSymDense(m.landmarks, matrix.Data))
	if err != nil {
		return nil, err
	}
	m.root = root
	for i, value := range values {
		m.origin = append(m.origin, math.Sqrt(value)*linalg.Sum(root.Row(i))/float64(m.landmarks))
		floats.Scale(1/math.Sqrt(value), root.Row(i))
	}
	return m, nil
}

// kernel returns its values between some rows and the landmarks.
func (m *nystroem) kernel(ctx context.Context, top, bottom int) (linalg.View, error) {
	values := linalg.NewView(bottom-top, m.landmarks)
	rowSquares := make([]float64, values.Rows)
	landmarkSquares := make([]float64, m.landmarks)
	for left := 0; left < m.cells.columns; left += blockColumns {
		if err := ctx.Err(); err != nil {
			return linalg.View{}, err
		}
		right := min(left+blockColumns, m.cells.columns)
		rows := m.cells.block(top, bottom, left, right)
		landmarks := m.cells.block(0, m.landmarks, left, right)
		linalg.Multiply(values, rows, landmarks.T(), linalg.Add)
		addSquares(rowSquares, rows)
		addSquares(landmarkSquares, landmarks)
	}
	for i := range values.Rows {
		row := values.Row(i)
		for j, dot := range row {
			distance := max(0, (rowSquares[i]-dot)+(landmarkSquares[j]-dot))
			row[j] = math.Exp(-m.gamma * distance)
		}
	}
	return values, nil
}

func addSquares(sums []float64, rows linalg.View) {
	for i := range sums {
		sums[i] += linalg.Dot(rows.Row(i), rows.Row(i))
	}
}

// each passes the features of some rows to visit, in blocks. A block's first row is counted from top.
func (m *nystroem) each(ctx context.Context, top, bottom int, visit func(first int, features linalg.View)) error {
	for from := top; from < bottom; from += kernelRows {
		values, err := m.kernel(ctx, from, min(from+kernelRows, bottom))
		if err != nil {
			return err
		}
		features := product(values, m.root.T())
		for i := range features.Rows {
			floats.Sub(features.Row(i), m.origin)
		}
		visit(from-top, features)
	}
	return nil
}
