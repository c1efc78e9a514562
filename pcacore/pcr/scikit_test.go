//go:build !race

package pcr

import (
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

// splitTable is a table with the settings of every regression on it.
type splitTable struct {
	Rows                    [][]float64
	Labels                  []float64
	Train, Test, Unlabelled []int
	Components, Landmarks   int
	Penalty, Gamma, Shift   float64
}

func newSplitTable(train, test, unlabelled, columns, components int) splitTable {
	rng := rand.New(rand.NewPCG(uint64(train), 1))
	order := rng.Perm(train + test + unlabelled)
	c := splitTable{
		Train: order[:train], Test: order[train : train+test], Unlabelled: order[train+test:],
		Components: components, Landmarks: min(train-1, 40), Penalty: 0.3, Gamma: 0.5, Shift: 0.4,
	}
	for range order {
		factor := rng.NormFloat64()
		row := normals(nil, columns, 1, rng)
		for j := range row {
			row[j] = 5 + (row[j]+factor*float64(j%3))*float64(1+j%4)
		}
		c.Rows = append(c.Rows, row)
		c.Labels = append(c.Labels, 10+factor*factor+row[0])
	}
	return c
}

func (c splitTable) predictions(t *testing.T) map[string]Prediction {
	table := Table{Labels: c.Labels, Read: func(row int, columns []int, dst []float64) {
		for j, column := range columns {
			dst[j] = c.Rows[row][column]
		}
	}}
	s := Split{c.Train, c.Test, DrawColumns(len(c.Rows[0]), len(c.Rows[0]), 0)}
	kernel := func(landmarks int) Prediction {
		return Must(FitKernel(t.Context(), table, s, Kernel{c.Gamma, landmarks}))(t).Predict(c.Components)
	}
	pretrained := func(shift float64) Prediction {
		return Must(Must(FitPretrained(t.Context(), table, s, Pretraining{c.Unlabelled, shift}))(t).Predict(c.Components))(t)
	}
	return map[string]Prediction{
		"ridge":      Must(Must(FitTable(t.Context(), table, s))(t).Ridge(c.Penalty))(t),
		"kernel":     kernel(len(c.Train)),
		"landmarks":  kernel(c.Landmarks),
		"pretrained": pretrained(0),
		"shifted":    pretrained(c.Shift),
	}
}

func TestRegressionsMatchScikitLearn(t *testing.T) {
	cases := []splitTable{
		newSplitTable(60, 10, 50, 7, 4),
		newSplitTable(20, 5, 30, blockColumns+9, 6),
		newSplitTable(kernelRows+9, kernelRows+3, blockRows+5, 12, 10),
	}
	var wanted []map[string][]float64
	AskScikitLearn(t, "testdata/regressions.py", cases, &wanted)
	for i, c := range cases {
		for name, got := range c.predictions(t) {
			for row, label := range got.Labels {
				near(t, fmt.Sprintf("prediction %d of %s on table %d", row, name, i), label, wanted[i][name][row], 1e-7)
			}
		}
	}
}
