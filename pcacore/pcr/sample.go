package pcr

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// sample is plain rows of a model. Their columns are drawn in order, as far as
// a fit reaches.
type sample struct {
	model   *Model
	rng     *rand.Rand
	noise   []float64 // one for each row
	columns []float64
}

func (m *Model) sample(n int, rng *rand.Rand) *sample {
	return &sample{model: m, rng: rng, noise: normals(nil, n, m.noise, rng)}
}

// transposed returns the first columns, as rows.
func (s *sample) transposed(columns int) linalg.View {
	n := len(s.noise)
	s.columns = slices.Grow(s.columns, max(0, columns*n-len(s.columns)))
	for j := len(s.columns) / n; j < columns; j++ {
		s.columns = normals(s.columns, n, s.model.variance(j), s.rng)
	}
	return linalg.View{Data: s.columns, Rows: columns, Cols: n, Stride: n, Step: 1}
}

// times returns Xv, for a v whose later coordinates are 0.
func (s *sample) times(v []float64) []float64 {
	columns := s.transposed(len(v))
	xv := make([]float64, len(s.noise))
	for j, weight := range v {
		linalg.AddScaled(xv, weight, columns.Row(j))
	}
	return xv
}

func normals(to []float64, n int, variance float64, rng *rand.Rand) []float64 {
	deviation := math.Sqrt(variance)
	for range n {
		to = append(to, deviation*rng.NormFloat64())
	}
	return to
}
