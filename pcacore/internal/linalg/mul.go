// Package linalg multiplies matrices on the vector kernels. gonum's own
// products are several times slower, and start goroutines that would take
// cores from other trials.
//
// Its loops wrap each product in float64(), which stops the compiler from
// fusing it with a sum on some processors and not on others.
package linalg

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// A panel of B stays in the first-level cache while a block of A passes it from
// the second. The sizes do not affect any result.
const (
	blockTerms   = 256
	blockColumns = 1024
	blockRows    = 96
	width        = kernel.Narrow
)

// Mul returns AB. Each operand is a *mat.Dense or the transpose of one.
func Mul(a, b mat.Matrix) *mat.Dense {
	m, _ := a.Dims()
	_, n := b.Dims()
	c := mat.NewDense(m, n, nil)
	Multiply(ViewOf(c), ViewOf(a), ViewOf(b), 0)
	return c
}

// SymmetricMul returns an AB that is known to be symmetric, in half the time of Mul.
func SymmetricMul(a, b mat.Matrix) *mat.Dense {
	n, _ := a.Dims()
	c := NewView(n, n)
	Multiply(c, ViewOf(a), ViewOf(b), Triangle)
	for i := range n {
		for j := range i {
			c.Data[i*n+j] = c.Data[j*n+i]
		}
	}
	return mat.NewDense(n, n, c.Data)
}

// AddOuter adds AAᵀ to s.
func AddOuter(s *mat.SymDense, a mat.Matrix) {
	v := ViewOf(a)
	Multiply(Upper(s), v, v.T(), Add|Triangle)
}

// Outer returns AAᵀ.
func Outer(a mat.Matrix) *mat.SymDense {
	v := ViewOf(a)
	s := mat.NewSymDense(v.Rows, nil)
	Multiply(Upper(s), v, v.T(), Triangle)
	return s
}

// Options change what Multiply does.
type Options int

// The options of a product.
const (
	Add      Options = 1 << iota // C += AB
	Subtract                     // C −= AB
	Triangle                     // what lies below C's diagonal is left with no meaning
)

// workspace holds the packed operands.
type workspace struct {
	a, b []float64
	edge [blockRows * width]float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Multiply sets C, whose Step is 1 and which overlaps neither operand, to AB.
// A row of C does not depend on the other rows of A, nor on their number.
func Multiply(c, a, b View, o Options) { MultiplyOn(nil, c, a, b, o) }

// MultiplyOn is Multiply on the cores of a team, with the same bits.
func MultiplyOn(cores *team.Team, c, a, b View, o Options) {
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols {
		panic(mat.ErrShape)
	}
	parts := cores.Parts(c.Rows * c.Cols * a.Cols)
	if parts == 1 {
		multiplyColumns(c, a, b, o, 0, c.Cols)
		return
	}
	// edge is the first column of a part. The parts have whole panels, and equal areas.
	edge := func(part int) int {
		share := float64(part) / float64(parts)
		if o&Triangle != 0 {
			share = math.Sqrt(share)
		}
		return min(c.Cols, int(math.Ceil(share*float64(c.Cols)/width))*width)
	}
	cores.Run(parts, func(part int) { multiplyColumns(c, a, b, o, edge(part), edge(part+1)) })
}

// multiplyColumns computes the columns of C from first up to last.
func multiplyColumns(c, a, b View, o Options, first, last int) {
	mode, sign := kernel.Store, 1.0
	if o&(Add|Subtract) != 0 {
		mode = kernel.Add
	} else if a.Cols == 0 {
		for i := range c.Rows {
			clear(c.Row(i)[first:last])
		}
	}
	if o&Subtract != 0 {
		sign = -1
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for k := 0; k < a.Cols; k, mode = k+blockTerms, kernel.Add {
		end := min(k+blockTerms, a.Cols)
		for left := first; left < last; left += blockColumns {
			right := min(left+blockColumns, last)
			rows := c.Rows
			if o&Triangle != 0 {
				rows = min(rows, right)
			}
			w.packPanels(b.Slice(k, end, left, right), sign)
			for top := 0; top < rows; top += blockRows {
				bottom := min(top+blockRows, rows)
				above := blockRows
				if o&Triangle != 0 {
					above = left - top
				}
				w.sweep(c.Slice(top, bottom, left, right), w.packRows(a.Slice(top, bottom, k, end)), mode, above)
			}
		}
	}
}

// sweep multiplies a by each packed panel. Column j of c is needed down to
// row above+j.
func (w *workspace) sweep(c, a View, mode kernel.Mode, above int) {
	p := kernel.Product[float64]{
		K: a.Cols, Width: width, Mode: mode, A: a.Data, ARow: a.Stride, AStep: 1, BStep: width, CRow: c.Stride,
	}
	for j := 0; j < c.Cols; j += width {
		p.M = min(c.Rows, above+j+width)
		p.B = w.b[j*a.Cols:]
		p.C = c.Data[j:]
		switch {
		case p.M < 1:
		case j+width <= c.Cols:
			kernel.Best.Mul64(p)
		default:
			w.lastPanel(p, c.Cols-j)
		}
	}
}

// lastPanel goes through w.edge, since C has fewer columns left than a panel.
func (w *workspace) lastPanel(p kernel.Product[float64], columns int) {
	c, stride := p.C, p.CRow
	for i := range p.M {
		copy(w.edge[i*width:][:columns], c[i*stride:])
	}
	p.C, p.CRow = w.edge[:], width
	kernel.Best.Mul64(p)
	for i := range p.M {
		copy(c[i*stride:][:columns], w.edge[i*width:])
	}
}
