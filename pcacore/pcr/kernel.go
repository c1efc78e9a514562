package pcr

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// A kernel's features have norms of at most 1, so a variance below this is rounding.
const leastKernelVariance = 1e-14

// kernelComponents are the principal components of a kernel's features.
type kernelComponents struct {
	train   int
	squares []float64
	// testScores has a row for each component.
	testScores linalg.View
	// moments has the products of each component's training scores, in its row, with each set of labels.
	moments linalg.View
}

// decomposeKernel takes sets of centred training labels. It holds no matrix with a row for each training row.
func decomposeKernel(ctx context.Context, c cells, k Kernel, labelSets ...[]float64) (*kernelComponents, error) {
	if err := k.check(); err != nil {
		return nil, err
	}
	mapping, err := newNystroem(ctx, c, k)
	if err != nil {
		return nil, err
	}
	size := mapping.root.Rows
	scatter := mat.NewSymDense(size, nil)
	mean := make([]float64, size)
	moments := linalg.NewView(len(labelSets), size)
	err = mapping.each(ctx, 0, c.train, func(first int, features linalg.View) {
		linalg.Multiply(linalg.Upper(scatter), features.T(), features, linalg.Add|linalg.Triangle)
		for i := range features.Rows {
			linalg.AddScaled(mean, 1/float64(c.train), features.Row(i))
			for set, labels := range labelSets {
				linalg.AddScaled(moments.Row(set), labels[first+i], features.Row(i))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for i, x := range mean {
		linalg.AddScaled(linalg.Upper(scatter).Row(i), -float64(c.train)*x, mean)
	}

	squares, vectors, err := eigenpairs(scatter)
	if err != nil {
		return nil, err
	}
	squares = slices.DeleteFunc(squares, func(square float64) bool { return square < leastKernelVariance*float64(c.train) })
	vectors = top(vectors, len(squares))
	scores := linalg.NewView(len(squares), c.test)
	err = mapping.each(ctx, c.train, c.train+c.test, func(first int, features linalg.View) {
		for i := range features.Rows {
			floats.Sub(features.Row(i), mean)
		}
		linalg.Multiply(scores.Slice(0, scores.Rows, first, first+features.Rows), vectors, features.T(), 0)
	})
	return &kernelComponents{train: c.train, squares: squares, testScores: scores, moments: product(vectors, moments.T())}, err
}

// regression returns the regressions of one of the sets of labels.
func (c *kernelComponents) regression(set int, labels splitLabels) *Regression {
	r := &Regression{mean: labels.mean, labels: labels.test, terms: linalg.NewView(c.testScores.Rows, c.testScores.Cols)}
	for i, square := range c.squares {
		floats.ScaleTo(r.terms.Row(i), c.moments.Row(i)[set]/square, c.testScores.Row(i))
		r.Values = append(r.Values, square/float64(c.train))
	}
	return r
}

// FitKernel is FitTable with the components of a kernel on the standardised
// columns. Its time grows in proportion to the rows. The first training rows
// are the landmarks, so give them in a random order.
func FitKernel(ctx context.Context, t Table, s Split, k Kernel) (*Regression, error) {
	labels, err := labelsOf(t, s)
	if err != nil {
		return nil, err
	}
	rows := slices.Concat(s.Train, s.Test)
	row := make([]float64, len(s.Columns))
	for _, i := range rows {
		t.Read(i, s.Columns, row)
		if err := finite(i, s.Columns, row); err != nil {
			return nil, err
		}
	}
	scaler := pca.FitScaler(pca.Rows{N: len(s.Train), P: len(s.Columns), Read: func(i int, dst []float64) { t.Read(s.Train[i], s.Columns, dst) }})
	standardised := func(top, bottom, left, right int) linalg.View {
		block := linalg.NewView(bottom-top, right-left)
		part := pca.Scaler{Mean: scaler.Mean[left:right], Deviation: scaler.Deviation[left:right]}
		for i, row := range rows[top:bottom] {
			t.Read(row, s.Columns[left:right], block.Row(i))
			part.Apply(block.Row(i))
		}
		return block
	}
	components, err := decomposeKernel(ctx, cells{len(s.Train), len(s.Test), len(s.Columns), standardised}, k, labels.centred)
	if err != nil {
		return nil, err
	}
	r := components.regression(0, labels)
	if !allFinite(r.terms.Data) {
		return nil, errNotFinite
	}
	return r, nil
}

// KernelDraw holds the regressions of a draw on every count of a kernel's components.
type KernelDraw struct {
	components *kernelComponents
	// The estimate is linear in the labels, so it is the sum of these two.
	signal, noise *Regression
	noiseVariance float64
}

// Kernel decomposes a kernel of the draw's rows. A kernel needs them in full and
// not in their reduced form, so it holds every feature of every row. Its training
// rows are those that pre-trained components are regressed on.
func (d *Draw) Kernel(ctx context.Context, k Kernel) (*KernelDraw, error) {
	m := d.model
	n := d.sizes.Train
	if n < 2 {
		return nil, fmt.Errorf("a draw has %d training row; kernel PCA needs at least 2", n)
	}
	train := m.sample(n, stream(d.seed, labelledStream))
	test := m.sample(d.sizes.Test, stream(d.seed, testStream))
	trainCells := train.transposed(m.features).T()
	testCells := test.transposed(m.features).T()
	plain := func(top, bottom, left, right int) linalg.View {
		block := linalg.NewView(bottom-top, right-left)
		if top < n {
			linalg.Copy(block, trainCells.Slice(top, bottom, left, right))
		} else {
			linalg.Copy(block, testCells.Slice(top-n, bottom-n, left, right))
		}
		return block
	}
	signal := centreLabels(train.times(m.beta), test.times(m.beta))
	noise := centreLabels(train.noise, test.noise)
	components, err := decomposeKernel(ctx, cells{n, d.sizes.Test, m.features, plain}, k, signal.centred, noise.centred)
	if err != nil {
		return nil, err
	}
	return &KernelDraw{components, components.regression(0, signal), components.regression(1, noise), m.noise}, nil
}

// Count returns the fewest components whose share of the variance reaches the threshold.
func (d *KernelDraw) Count(threshold float64) int { return d.signal.Count(threshold) }

// Fit regresses on k components, with an intercept. Its risk is exact over the
// label noise, but only a mean over the test rows. It has no overlaps or excess loss.
func (d *KernelDraw) Fit(k int) Fit {
	signal := d.signal.Predict(k)
	// The intercept and each component add to a prediction's variance independently.
	leverage := 1 / float64(d.components.train)
	for i, square := range d.components.squares[:signal.Components] {
		scores := d.components.testScores.Row(i)
		leverage += linalg.Dot(scores, scores) / float64(len(scores)) / square
	}
	predicted := d.noise.Predict(k).Labels
	floats.Add(predicted, signal.Labels)
	labels := floats.AddTo(make([]float64, len(predicted)), d.signal.labels, d.noise.labels)
	return Fit{
		Components: signal.Components,
		Capped:     signal.Capped,
		Risk:       Risk{Bias2: signal.TestMSE, Variance: d.noiseVariance * leverage, Noise: d.noiseVariance},
		TestMSE:    meanSquaredError(predicted, labels),
	}
}
