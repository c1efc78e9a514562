package runner

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// Calibrate returns an estimate for one table on this machine. The study's own has to guess r, which
// counts twice in a network's size, and the processor's speed. This one measures both, in a second or two.
func Calibrate(table *dataset.Table) study.Estimator {
	widths := widthFinder{table: table, spectra: map[sampling]*pca.Decomposition{}}
	return func(c sweep.Config, s study.Shape) study.Cost {
		if r := widths.find(c, s); r > 0 {
			c = maps.Clone(c)
			c[declared.Components] = strconv.Itoa(r)
		}
		return declared.Study.Estimate(c, s).Slowed(slowness())
	}
}

// sampling is what a spectrum depends on.
type sampling struct {
	rows  int
	noise float64
}

type widthFinder struct {
	table   *dataset.Table
	spectra map[sampling]*pca.Decomposition
}

// Beyond these sizes, a sample's r is near enough to that of the whole.
const (
	mostSampledRows    = 4000
	mostSampledColumns = 4000
	// mostSampledRank bounds the eigenvalue problem, whose time is cubic.
	mostSampledRank = 1200
	// mostSpectra keeps a search over noise from taking a PCA for each configuration.
	mostSpectra = 8
)

// find returns the r that a sample of the rows has, or 0 if it is not needed or not known.
func (w *widthFinder) find(c sweep.Config, s study.Shape) int {
	if c[declared.Variance] == "" || c[declared.Components] != "" {
		return 0
	}
	key := sampling{rows: min(s.Train, len(w.table.Rows), mostSampledRows), noise: c.Float(declared.Noise)}
	if wanted := c.Int(declared.TrainRows); wanted > 0 {
		key.rows = min(key.rows, wanted)
	}
	if s.Features > mostSampledRank {
		key.rows = min(key.rows, mostSampledRank)
	}
	if _, known := w.spectra[key]; !known && len(w.spectra) < mostSpectra {
		w.spectra[key] = w.decompose(key)
	}
	if d := w.spectra[key]; d != nil {
		return d.Count(c.Float(declared.Variance))
	}
	return 0
}

// decompose returns nil for rows that have no PCA. The trials will say why.
func (w *widthFinder) decompose(key sampling) *pca.Decomposition {
	rng := rand.New(rand.NewPCG(1, 2))
	columns := rng.Perm(w.table.Features())
	columns = columns[:min(len(columns), mostSampledColumns)]
	sample := mat.NewDense(key.rows, len(columns), nil)
	for i, row := range rng.Perm(len(w.table.Rows))[:key.rows] {
		for j, column := range columns {
			sample.Set(i, j, w.table.Rows[row][column]+key.noise*rng.NormFloat64())
		}
	}
	rows := pca.RowsOf(sample)
	d, err := pca.Fit(rows.Map(pca.FitScaler(rows).Apply))
	if err != nil {
		return nil
	}
	return &pca.Decomposition{Values: d.Values}
}

// slowness is the time that an epoch takes here, over the time that the study expects.
var slowness = sync.OnceValue(func() float64 {
	// Like the networks that take long, this one is larger than a core's own cache.
	const rows, width, layers, classes, epochs = 256, 320, 3, 10, 7
	rng := rand.New(rand.NewPCG(1, 2))
	train := mlp.Samples{X: mlp.He(rng, width, rows), Labels: make([]int32, rows)}
	first := mlp.Layer{In: width, Out: width, Weights: mlp.He(rng, width, width), Activation: mlp.ReLU}
	network := mlp.NewNetwork(first, layers, classes, mlp.He, rng)
	_, history, _ := mlp.Train(context.Background(), network, mlp.Options{BatchSize: 64, LearningRate: 1e-6}, epochs, rng, train, train) // these fit each other
	var seconds []float64
	for _, e := range history {
		seconds = append(seconds, (e.TrainTime + e.ScoreTime).Seconds())
	}
	slices.Sort(seconds)

	c := sweep.Config{
		declared.Method: "raw-mlp", declared.Components: strconv.Itoa(width), declared.HiddenLayers: strconv.Itoa(layers),
		declared.BatchSize: "64", declared.Epochs: "1",
	}
	expected := declared.Study.Estimate(c, study.Shape{Train: rows, HeldOut: rows, Features: width, Classes: classes})
	const least = 0.1 // a coarse clock may show no time at all
	return max(seconds[len(seconds)/2]/expected.EpochSeconds[1], least)
})
