package eigen

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// How many reflections are applied as one product, on the way to tridiagonal
// form and on the way back.
const (
	forwardBlock = 16
	backBlock    = 96
)

// tridiagonal is T = 2^(−exponent) QᵀSQ, where Q = H₀H₁… and Hⱼ = I − τⱼvⱼvⱼᵀ.
type tridiagonal struct {
	diagonal []float64
	beside   []float64 // T(j, j+1), and a last 0
	exponent int

	reflectors linalg.View // row j is vⱼ, which is 0 up to and including entry j
	tau        []float64
	team       *team.Team
}

func (t *tridiagonal) unscale(x float64) float64 { return math.Ldexp(x, t.exponent) }

func reduce(cores *team.Team, s *mat.SymDense) (*tridiagonal, error) {
	a := linalg.Upper(s)
	n := a.Rows
	t := &tridiagonal{diagonal: make([]float64, n), beside: make([]float64, n), reflectors: a, tau: make([]float64, n), team: cores}
	if err := t.scale(); err != nil {
		return nil, err
	}
	// Reflection j takes vwᵀ + wvᵀ from the matrix. Those of a block wait as rows
	// v, w, v, w… of pairs, and as w, v, w, v… of swapped, until its end.
	waiting := 2 * min(forwardBlock, n)
	pairs := linalg.NewView(waiting, n)
	swapped := linalg.NewView(waiting, n)
	for top := 0; top < n; top += forwardBlock {
		bottom := min(top+forwardBlock, n)
		for j := top; j < bottom; j++ {
			k := 2 * (j - top)
			v, w := t.step(j, pairs.Slice(0, k, j, n), pairs.Row(k + 1)[j+1:])
			copy(pairs.Row(k)[j+1:], v)
			copy(swapped.Row(k)[j+1:], w)
			copy(swapped.Row(k + 1)[j+1:], v)
		}
		linalg.MultiplyOn(t.team, a.Slice(bottom, n, bottom, n),
			pairs.Slice(0, waiting, bottom, n).T(), swapped.Slice(0, waiting, bottom, n), linalg.Subtract|linalg.Triangle)
	}
	return t, nil
}

// scale brings the largest entry near 1, by a power of two so that nothing is rounded.
func (t *tridiagonal) scale() error {
	a := t.reflectors
	var largest uint64 // magnitudes are in the order of their bits, with NaN last
	for i := range a.Rows {
		for _, x := range a.Row(i)[i:] {
			largest = max(largest, math.Float64bits(x)&^(1<<63))
		}
	}
	if largest >= math.Float64bits(math.Inf(1)) {
		return ErrNotFinite
	}
	_, t.exponent = math.Frexp(math.Float64frombits(largest))
	t.exponent = max(t.exponent, -1023) // or the factor would overflow
	factor := math.Ldexp(1, -t.exponent)
	for i := range a.Rows {
		floats.Scale(factor, a.Row(i)[i:])
	}
	return nil
}

// step finishes row j of T, and returns the entries after j of its reflection's
// v and w. The columns of waiting start at j.
func (t *tridiagonal) step(j int, waiting linalg.View, buffer []float64) (v, w []float64) {
	a := t.reflectors
	row := a.Row(j)[j:]
	for k := 0; k < waiting.Rows; k += 2 {
		x := waiting.Row(k)
		y := waiting.Row(k + 1)
		subtractTwo(row, y[0], x, x[0], y)
	}
	t.diagonal[j] = row[0]
	v = row[1:]
	w = buffer
	clear(a.Row(j)[:j+1])
	clear(w)
	if len(v) == 0 {
		return v, w
	}
	t.beside[j], t.tau[j] = householder(v)
	if t.tau[j] == 0 {
		return v, w
	}
	addSymmetric(w, a.Slice(j+1, a.Rows, j+1, a.Rows), v)
	for k := 0; k < waiting.Rows; k += 2 {
		x := waiting.Row(k)[1:]
		y := waiting.Row(k + 1)[1:]
		subtractTwo(w, linalg.Dot(y, v), x, linalg.Dot(x, v), y)
	}
	floats.Scale(t.tau[j], w)
	linalg.AddScaled(w, -t.tau[j]/2*linalg.Dot(w, v), v)
	return v, w
}

// householder replaces x by a v for which (I − τvvᵀ)x is β on the first axis.
func householder(x []float64) (beta, tau float64) {
	first := x[0]
	rest := linalg.Dot(x[1:], x[1:])
	if rest < tiny*tiny {
		clear(x)
		return first, 0
	}
	beta = -math.Copysign(math.Sqrt(float64(first*first)+rest), first)
	floats.Scale(1/(first-beta), x)
	x[0] = 1
	return beta, (beta - first) / beta
}

// reflectBack multiplies z by Qᵀ, which turns rows that are eigenvectors of T into those of S.
func (t *tridiagonal) reflectBack(z linalg.View) {
	n := z.Cols
	size := min(backBlock, z.Cols)
	overlaps := linalg.NewView(size, size)
	factor := linalg.NewView(size, size)
	mixed := linalg.NewView(size, n)
	along := linalg.NewView(z.Rows, size)
	for bottom := n; bottom > 0; bottom -= size {
		top := max(bottom-size, 0)
		b := bottom - top
		// The block's reflections, last first, multiply to I − VᵀLV for a lower triangle L.
		v := t.reflectors.Slice(top, bottom, top, n)
		l := factor.Slice(0, b, 0, b)
		linalg.MultiplyOn(t.team, overlaps.Slice(0, b, 0, b), v, v.T(), linalg.Triangle)
		for i, tau := range t.tau[top:bottom] {
			row := l.Row(i)
			clear(row)
			for k := range i {
				linalg.AddScaled(row[:k+1], -tau*overlaps.Row(k)[i], l.Row(k))
			}
			row[i] = tau
		}
		changed := z.Slice(0, z.Rows, top, n)
		lv := mixed.Slice(0, b, top, n)
		zv := along.Slice(0, z.Rows, 0, b)
		linalg.MultiplyOn(t.team, lv, l, v, 0)
		linalg.MultiplyOn(t.team, zv, changed, v.T(), 0)
		linalg.MultiplyOn(t.team, changed, zv, lv, linalg.Subtract)
	}
}
