package mlp

import (
	"math"

	"github.com/pcsweep/pcsweep/internal/study"
	"github.com/pcsweep/pcsweep/internal/sweep"
)

// Rates of one core with vector kernels, in operations a second.
const (
	trainRate   = 60e9
	productRate = 25e9  // float64
	eigenRate   = 4e8   // of n³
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
	n, all, p, classes := float64(s.Train), float64(s.Train+s.HeldOut), float64(s.Features), float64(s.Classes)
	rank := min(n-1, p)
	r, epochs, batch := GuessWidth(c, rank), c.Float(Epochs), min(c.Float(BatchSize), n)
	first, upper := p*r, r*(r*c.Float(HiddenLayers)+classes)
	unfrozen := epochs - min(c.Float(Freeze), epochs)
	method := TraitsOf(c[Method])
	if method.Fixed {
		unfrozen = 0
	}

	products := epochs*upper*(all+2*n) + unfrozen*first*(all+n) + first*all
	updates := math.Ceil(n/batch) * (epochs*upper + unfrozen*first)
	table := 8 * all * p
	cells := min(table, TableBytes+streamBytes)
	if table > TableBytes {
		table = streamBytes
	}
	cost := study.Cost{
		GroupSeconds: pcaSeconds(n, p),
		Seconds:      2*products/trainRate + updates/adamRate + epochs*all*classes/logitRate + trialOverhead,
		PrepareBytes: cells + pcaBytes(n, p),
		SharedBytes:  table + 4*all*p + 8*rank*p,
		Bytes:        48*(first+upper) + 4*all*r + 8*batch*(p+r*(c.Float(HiddenLayers)+2)) + 100*epochs,
	}
	if method.OnSubset {
		cost.NeedSeconds = pcaSeconds(max(c.Float(Subset)*n, r+1), p)
		cost.Bytes += 8 * min(max(c.Float(Subset)*n, r+1), rank) * p
	}
	if method.Whitened {
		cost.Seconds += 4 * all * p * rank / productRate
		cost.SharedBytes, cost.Inputs = cost.SharedBytes+8*min(2*rank, p)*p, "whitened"
	}
	return cost
}
