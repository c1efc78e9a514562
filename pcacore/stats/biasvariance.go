package stats

import (
	"math"
	"slices"
)

// Decomposition splits a loss into bias and variance. For the Brier loss, Bias
// is the squared bias with any label noise, and the two parts add up to Loss.
type Decomposition struct{ Loss, Bias, Variance float64 }

// BiasVariance gathers the predictions that differently seeded models made for
// held-out rows. Its zero value is empty.
type BiasVariance struct{ rows []*heldOutRow }

// heldOutRow keeps running sums, so memory does not grow with the seeds.
type heldOutRow struct {
	label, count    int
	votes           []int
	mean            []float64
	loss, deviation float64 // sums of squares, about the label and about the mean
}

// Add records one model's probabilities for a row, numbered from 0.
func (b *BiasVariance) Add(row, label int, probabilities []float64) {
	if row >= len(b.rows) {
		b.rows = append(b.rows, make([]*heldOutRow, row+1-len(b.rows))...)
	}
	if b.rows[row] == nil {
		b.rows[row] = &heldOutRow{label: label, votes: make([]int, len(probabilities)), mean: make([]float64, len(probabilities))}
	}
	r := b.rows[row]
	r.count++
	r.votes[firstLargest(probabilities)]++
	for class, q := range probabilities {
		step := q - r.mean[class]
		r.mean[class] += step / float64(r.count)
		r.deviation += step * (q - r.mean[class])
		if class == label {
			q--
		}
		r.loss += q * q
	}
}

func firstLargest[T int | float32 | float64](x []T) int {
	return max(0, slices.Index(x, slices.Max(x)))
}

// Decompose averages over the rows that were held out at least twice, and
// returns how many those are. Without any, every part is NaN.
func (b *BiasVariance) Decompose() (rows int, brier, zeroOne Decomposition) {
	for _, r := range b.rows {
		if r == nil || r.count < 2 {
			continue
		}
		rows++
		k := float64(r.count)
		main := firstLargest(r.votes)
		brier.Loss += r.loss / k
		brier.Variance += r.deviation / (k - 1)
		zeroOne.Loss += 1 - float64(r.votes[r.label])/k
		zeroOne.Variance += 1 - float64(r.votes[main])/k
		if main != r.label {
			zeroOne.Bias++
		}
	}
	brier.Bias = brier.Loss - brier.Variance
	return rows, brier.over(rows), zeroOne.over(rows)
}

func (d Decomposition) over(rows int) Decomposition {
	if rows == 0 {
		return Decomposition{math.NaN(), math.NaN(), math.NaN()}
	}
	n := float64(rows)
	return Decomposition{d.Loss / n, d.Bias / n, d.Variance / n}
}
