package pcr

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Pretraining names the rows of a table that the components come from. Their labels are not read.
type Pretraining struct {
	Rows []int
	// Shift, from 0 to 1, turns those rows by that share of a right angle, once they are
	// standardised. It does so in the plane of each two consecutive columns of the split.
	Shift float64
}

// Pretrained holds the regressions of one split on components that come from other rows.
type Pretrained struct {
	// Values are the pre-training rows' eigenvalues of XᵀX/n that are not zero, largest first.
	Values []float64

	labels splitLabels
	// The scores have a row for each component, and are centred on the training rows.
	trainScores, testScores linalg.View
}

// FitPretrained standardises the columns and finds the components on the
// pre-training rows. The regression on the training rows has an intercept.
func FitPretrained(ctx context.Context, t Table, s Split, from Pretraining) (*Pretrained, error) {
	labels, err := labelsOf(t, s)
	if err != nil {
		return nil, err
	}
	if len(from.Rows) < 2 || slices.Min(from.Rows) < 0 || slices.Max(from.Rows) >= len(t.Labels) {
		return nil, fmt.Errorf("pre-training needs at least 2 rows, each numbered from 0 to %d", len(t.Labels)-1)
	}
	turn, err := newRotation(from.Shift)
	if err != nil {
		return nil, err
	}
	// The pre-training rows take the place of training rows, and all the others are scored as test rows are.
	unlabelled := Split{Train: from.Rows, Test: slices.Concat(s.Train, s.Test), Columns: s.Columns}
	p, err := formFor(unlabelled)(ctx, t, unlabelled, make([]float64, len(from.Rows)), turn.applyToPairs)
	if err != nil {
		return nil, err
	}
	squares, vectors, err := eigenpairs(p.scatter)
	if err != nil {
		return nil, err
	}
	scores := product(vectors, p.test.T())
	n := len(s.Train)
	r := &Pretrained{labels: labels, trainScores: scores.Slice(0, scores.Rows, 0, n), testScores: scores.Slice(0, scores.Rows, n, scores.Cols)}
	for i, square := range squares {
		if unlabelled.wide() { // the vectors then weigh rows, and give components of the length √square
			floats.Scale(1/math.Sqrt(square), scores.Row(i))
		}
		centre(scores.Row(i), n)
		r.Values = append(r.Values, square/float64(len(from.Rows)))
	}
	if !allFinite(scores.Data) {
		return nil, errNotFinite
	}
	return r, nil
}

// centre subtracts the mean of the first n entries. It measures from the first, so that equal ones become exactly 0.
func centre(v []float64, n int) {
	floats.AddConst(-v[0], v)
	floats.AddConst(-linalg.Sum(v[:n])/float64(n), v)
}

// Count returns the fewest components whose share of the variance reaches the
// threshold, in the pre-training rows. A threshold of 1 gives the rank.
func (r *Pretrained) Count(threshold float64) int { return count(r.Values, threshold) }

// Predict regresses on k components, with the least norm if they outnumber the
// training rows. A negative k counts as Zero.
func (r *Pretrained) Predict(k int) (Prediction, error) {
	used := max(min(k, len(r.Values)), 0)
	predicted := slices.Repeat([]float64{r.labels.mean}, len(r.labels.test))
	if used > 0 {
		design, err := decompose(top(r.trainScores, used).T())
		if err != nil {
			return Prediction{}, err
		}
		for i, weight := range design.solve(r.labels.centred) {
			linalg.AddScaled(predicted, weight, r.testScores.Row(i))
		}
	}
	return Prediction{Components: used, Capped: used < k && k != Direct, Labels: predicted, TestMSE: meanSquaredError(predicted, r.labels.test)}, nil
}
