package runner

import (
	"math/rand/v2"
	"testing"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

func TestASampleTellsTheWidthThatATrialWillHave(t *testing.T) {
	// The columns repeat five factors, so r is 5 until noise drowns them.
	rng := rand.New(rand.NewPCG(1, 2))
	table := &dataset.Table{Classes: 2}
	for i := range 8000 {
		row := make([]float64, 60)
		for j := range row {
			if row[j] = rng.NormFloat64(); j >= 5 {
				row[j] = row[j%5]
			}
		}
		table.Rows = append(table.Rows, row)
		table.Labels = append(table.Labels, int32(i%2))
	}
	b := newBench(t, table)
	widths := widthFinder{table: table, spectra: map[sampling]*pca.Decomposition{}}
	shape := study.Shape{Train: 5600, HeldOut: 2400, Features: 60, Classes: 2}
	for _, params := range []string{"noise: 0", "noise: 1", "noise: 1, variance: 0.7", "noise: 1, train_rows: 20"} {
		params += ", method: pca-nn, epochs: 1, hidden_layers: 0"
		result, _ := b.run(params)
		want := int(result.Values["r"].(int64))
		if got := widths.find(b.trial(params).Params, shape); got < want-1 || got > want+1 {
			t.Errorf("with %s, r is %d and was expected to be %d", params, want, got)
		}
	}
	if got := widths.find(sweep.Config{"method": "linear"}, shape); got != 0 {
		t.Errorf("a linear model has the width %d", got)
	}
}
