package runner

import (
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// draws are a trial's random choices. None depends on the method, which makes
// the comparison fair.
type draws interface {
	// subset returns the training rows in the order in which subsets take them.
	subset(rows int) []int
	// order returns the order of the training rows in an epoch, counted from 1.
	order(epoch, rows int) []int
	weights(initialiser string, layer, in, out int) []float32
	addNoise(row int, deviation float64, cells []float64)
}

var initialisers = map[string]mlp.Initialiser{"he": mlp.He, "xavier": mlp.Xavier, "orthogonal": mlp.Orthogonal}

type seeded int64

func (s seeded) subset(rows int) []int { return sweep.Rand(int64(s), "subset", 0).Perm(rows) }

func (s seeded) order(epoch, rows int) []int { return sweep.Rand(int64(s), "order", epoch).Perm(rows) }

func (s seeded) weights(initialiser string, layer, in, out int) []float32 {
	return initialisers[initialiser](sweep.Rand(int64(s), "weights", layer), in, out)
}

func (s seeded) addNoise(row int, deviation float64, cells []float64) {
	rng := sweep.Rand(int64(s), "noise", row)
	for j := range cells {
		cells[j] += float64(deviation * rng.NormFloat64()) // unfused on every processor
	}
}
