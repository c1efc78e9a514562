package pcr

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// splitLabels are the labels of a split.
type splitLabels struct {
	// centred has the training labels less their mean.
	centred []float64
	mean    float64
	test    []float64
}

// labelsOf checks a split, and returns its labels.
func labelsOf(t Table, s Split) (splitLabels, error) {
	if len(s.Train) < 2 || len(s.Test) < 1 || len(s.Columns) < 1 {
		return splitLabels{}, fmt.Errorf("a split has %d training rows, %d test rows and %d columns; PCA regression needs at least 2, 1 and 1",
			len(s.Train), len(s.Test), len(s.Columns))
	}
	var labels []float64
	for _, row := range slices.Concat(s.Train, s.Test) {
		if row < 0 || row >= len(t.Labels) {
			return splitLabels{}, fmt.Errorf("the split names row %d, but the table has %d labels; count rows from 0", row, len(t.Labels))
		}
		if !(math.Abs(t.Labels[row]) <= 1e100) {
			return splitLabels{}, fmt.Errorf("the label of row %d is %g; remove the row or give it a number within ±1e100", row, t.Labels[row])
		}
		labels = append(labels, t.Labels[row])
	}
	return centreLabels(labels[:len(s.Train)], labels[len(s.Train):]), nil
}

func centreLabels(train, test []float64) splitLabels {
	l := splitLabels{centred: slices.Clone(train), mean: linalg.Sum(train) / float64(len(train)), test: test}
	floats.AddConst(-l.mean, l.centred)
	return l
}

func meanSquaredError(predicted, labels []float64) float64 {
	residuals := floats.SubTo(make([]float64, len(labels)), predicted, labels)
	return linalg.Dot(residuals, residuals) / float64(len(residuals))
}

// allFinite also refuses numbers whose squares are not.
func allFinite(v []float64) bool {
	norm := linalg.Dot(v, v)
	return !math.IsNaN(norm) && !math.IsInf(norm, 0)
}
