package pcr

import (
	"math"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// spikes counts the eigenvalues of C above 1, which lead the head.
func (m *Model) spikes() (count int) {
	for count < len(m.head) && m.head[count] > 1 {
		count++
	}
	return count
}

// eigenvalue returns C's, largest first. In orthogonal data the end of the head
// can lie below the ones.
func (m *Model) eigenvalue(i int) float64 {
	if ones := m.features - len(m.head); i >= ones && m.head[i-ones] < 1 {
		return m.head[i-ones]
	}
	return max(m.variance(i), 1)
}

// overlaps takes components as rows.
func (m *Model) overlaps(v linalg.View) []float64 {
	overlaps := make([]float64, min(v.Rows, m.spikes()))
	for i := range overlaps {
		for j, l := range m.head {
			x := v.Row(i)[j]
			if l == m.head[i] {
				overlaps[i] += float64(x * x)
			}
		}
	}
	return overlaps
}

func (m *Model) excessLoss(v linalg.View) float64 {
	excess := m.LossFloor(0)
	for i := range v.Rows {
		excess -= m.energy(v.Row(i))
	}
	return excess
}

// LossFloor returns the part of Fit.ExcessLoss that no amount of data removes:
// the sum of C's top d eigenvalues after the first k.
func (m *Model) LossFloor(k int) (floor float64) {
	for i := max(k, 0); i < m.latent; i++ {
		floor += m.eigenvalue(i)
	}
	return floor
}

// TailScale returns the c of the tail bound: with k components from the given
// count of pre-training rows, the chance that Fit.ExcessLoss passes its floor by
// more than t is at most c/t. That says nothing for t ≤ c.
//
// It reports false where the bound is vacuous for every t: k is above d, or one
// of C's top k eigenvalues is repeated, as with α = 0.
func (m *Model) TailScale(k, rows int) (c float64, ok bool) {
	if k < 1 || k > m.latent || rows < 1 {
		return 0, false
	}
	ones := float64(m.features - len(m.head))
	trace := linalg.Sum(m.head) + ones
	for i := range k {
		s := m.eigenvalue(i)
		if i+1 < m.features && m.eigenvalue(i+1) == s {
			return 0, false
		}
		for _, l := range m.head {
			if l < s {
				c += l * (l + trace) / (s - l)
			}
		}
		if s > 1 {
			c += ones * (1 + trace) / (s - 1)
		}
	}
	c *= 4 / float64(rows)
	if math.IsInf(c, 0) {
		return 0, false
	}
	return c, true
}
