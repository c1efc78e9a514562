package mlp

import (
	"cmp"
	"math"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Rates of one core with vector kernels, in operations a second.
const (
	trainRate   = 60e9
	productRate = 25e9  // float64
	eigenRate   = 3e9   // of n³
	adamRate    = 1.5e9 // parameters
	cellRate    = 1e8   // cells split, scaled and copied
	logitRate   = 5e7

	trialOverhead = 2e-3 // seconds
)

// TableBytes is the most of a table's own cells that is held for a trial. A larger
// table stays in the store, and is read again for each pass over it.
const TableBytes = 128 << 20

// Reading such a table in order holds a few blocks.
const streamBytes = 64 << 20

// Reading prices one pass over a data set's table.
func Reading(s study.Shape) study.Cost {
	cells := float64(s.Train+s.HeldOut) * float64(s.Features)
	return study.Cost{Seconds: cells/cellRate + trialOverhead, SharedBytes: min(8*cells, TableBytes+streamBytes), Inputs: "table"}
}

// GuessWidth fits the r that the catalogue's data sets have, within a factor of about three. It knows nothing of noise.
func GuessWidth(c sweep.Config, rank float64) float64 {
	if fixed := c.Float(Components); fixed > 0 {
		return min(fixed, rank)
	}
	return math.Ceil(min(rank, 0.53*math.Pow(rank, 0.75)*-math.Log1p(-c.Float(Variance))))
}

func pcaSeconds(rows, p float64) float64 {
	side := min(rows, p)
	return 2*side*rows*p/productRate + side*side*side/eigenRate + rows*p/cellRate
}

// pcaBytes covers the scatter matrix, the solver's work, and the components both
// as they are found and as they are stored. Wide rows are also held whole.
func pcaBytes(rows, p float64) float64 {
	side := min(rows, p)
	return 8 * (3*side*side + 3*side*p)
}

func estimate(c sweep.Config, s study.Shape) study.Cost {
	method := TraitsOf(c[Method])
	p := float64(s.Features)
	classes := float64(max(s.Classes, 1))
	n := float64(s.Train)
	if wanted := c.Float(TrainRows); wanted > 0 {
		n = min(n, wanted)
	}
	all := n + float64(s.HeldOut)
	rank := min(n-1, p)
	epochs := c.Float(Epochs)
	batch := min(c.Float(BatchSize), n)
	unfrozen := epochs - float64(FrozenEpochs(c))

	r := GuessWidth(c, rank)
	width := cmp.Or(c.Float(Width), r)
	if method.Random {
		r = width
	}
	// The weights of the first layer, and of those after it.
	first := p * r
	upper := r * classes
	if hidden := c.Float(HiddenLayers); hidden > 0 {
		upper = width * (r + width*(hidden-1) + classes)
	}
	switch {
	case method.Linear:
		first = p * classes
	case method.Start == KernelPCA:
		first = WithDefaults(c).Float(KernelFeatures) * r
	}

	steps := math.Ceil(n / batch)
	frozenEpoch := 2*upper*(all+2*n)/trainRate + steps*upper/adamRate + all*classes/logitRate
	unfrozenEpoch := frozenEpoch + 2*first*(all+n)/trainRate + steps*first/adamRate
	table := 8 * all * p
	cells := min(table, TableBytes+streamBytes)
	if table > TableBytes {
		table = streamBytes
	}
	cost := study.Cost{
		GroupSeconds: pcaSeconds(n, p),
		Seconds:      (epochs-unfrozen)*frozenEpoch + unfrozen*unfrozenEpoch + 2*first*all/trainRate + trialOverhead,
		PrepareBytes: cells + pcaBytes(n, p),
		SharedBytes:  table + 4*all*p + 8*rank*p,
		Bytes:        48*(first+upper) + 4*all*r + 8*batch*(p+max(r, width)*(c.Float(HiddenLayers)+2)) + 100*epochs,
		Path:         PathOf(c),
		EpochSeconds: []float64{frozenEpoch, unfrozenEpoch},
		StateBytes:   12 * (first + upper),
	}
	if c[Precision] == BFloat16 {
		cost.Bytes += 4 * (first + upper)
	}
	if method.OnSubset {
		cost.NeedSeconds = pcaSeconds(max(c.Float(Subset)*n, r+1), p)
		cost.Bytes += 8 * min(max(c.Float(Subset)*n, r+1), rank) * p
	}
	if method.Whitened {
		cost.Seconds += 4 * all * p * rank / productRate
		cost.SharedBytes += 8 * min(2*rank, p) * p
		cost.Inputs = "whitened"
	}
	if method.Linear {
		cost.GroupSeconds = 0
		cost.PrepareBytes = cells
	}
	if method.Start != "" {
		addStart(&cost, WithDefaults(c), n, all, p, r)
	}
	return cost
}

// addStart adds what it takes to fit a first layer of r units to n of all the rows.
func addStart(cost *study.Cost, c sweep.Config, n, all, p, r float64) {
	switch TraitsOf(c[Method]).Start {
	case KernelPCA:
		features := c.Float(KernelFeatures)
		mapping := features * (2*p/trainRate + 1/cellRate) // a row
		cost.NeedSeconds = n*mapping + pcaSeconds(n, features)
		cost.Seconds += all * mapping
		cost.PrepareBytes += 4*all*(p+features) + pcaBytes(n, features)
		cost.Bytes += 4*all*features + 16*p*features
	case SparsePCA:
		const rounds = 50
		cost.NeedSeconds = rounds * 4 * min(n, p) * p * r / productRate
	case Autoencoder:
		cost.NeedSeconds = c.Float(AEEpochs) * n * 10 * p * r / trainRate
		cost.PrepareBytes += 4*all*p + 48*p*r
	}
}
