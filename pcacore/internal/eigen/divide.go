package eigen

import (
	"cmp"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/team"
)

// A merge forms this many eigenvectors at a time, so that their coefficients
// need no square matrix.
const mergeRows = 384

// divideAndConquer returns the eigenvalues of a tridiagonal matrix, in no
// order, and its eigenvectors as rows. It overwrites diagonal.
func divideAndConquer(cores *team.Team, diagonal, beside []float64) ([]float64, linalg.View) {
	n := len(diagonal)
	vectors := linalg.NewView(n, n)
	s := solver{team: cores, halves: make([]float64, n*n), coefficients: make([]float64, min(mergeRows, n)*n)}
	s.solve(diagonal, beside, vectors)
	return diagonal, vectors
}

// solver holds the memory that all merges share.
type solver struct {
	team                 *team.Team
	halves, coefficients []float64
}

// solve tears the matrix into two halves plus a matrix of rank one (Cuppen's
// method). q starts as zeros.
func (s solver) solve(d, beside []float64, q linalg.View) {
	n := len(d)
	if n == 1 {
		q.Data[0] = 1
		return
	}
	half := n / 2
	link := beside[half-1]
	d[half-1] -= math.Abs(link)
	d[half] -= math.Abs(link)
	s.solve(d[:half], beside, q.Slice(0, half, 0, half))
	s.solve(d[half:], beside[half:], q.Slice(half, n, half, n))

	// In the basis of the halves' eigenvectors the matrix is D + ρzzᵀ, with ‖z‖ = 1.
	poles := make([]pole, n)
	for i, row := range ascending(d) {
		if row < half {
			poles[i] = pole{d[row], q.Row(row)[half-1] / math.Sqrt2, row, left}
		} else {
			poles[i] = pole{d[row], q.Row(row)[half] / math.Copysign(math.Sqrt2, link), row, right}
		}
	}
	rho := 2 * math.Abs(link)
	coupled, settled := deflate(poles, rho, q)
	s.merge(d, q, newSecular(coupled, rho), coupled, settled)
}

// pole is an entry of D and of z, with the row of q that is its basis vector.
type pole struct {
	d, z float64
	row  int
	side side
}

// side says in which half of its columns a row is not zero.
type side int

const (
	left side = iota
	both
	right
)

// deflate sets apart the poles, given in ascending order, that are eigenpairs
// already: those whose z is negligible, and one of any two whose d are so close
// that a rotation can move its z to the other. The rest have distinct d.
func deflate(poles []pole, rho float64, q linalg.View) (coupled, settled []pole) {
	tolerance := max(8*epsilon*max(math.Abs(poles[0].d), math.Abs(poles[len(poles)-1].d), rho), tiny)
	coupled = poles[:0]
	for _, p := range poles {
		if rho*math.Abs(p.z) <= tolerance {
			settled = append(settled, p)
			continue
		}
		if last := len(coupled) - 1; last >= 0 {
			o := coupled[last]
			length := math.Sqrt(float64(p.z*p.z) + float64(o.z*o.z))
			c := p.z / length
			s := -o.z / length
			gap := p.d - o.d
			if math.Abs(gap*c*s) <= tolerance {
				rotate(q.Row(o.row), q.Row(p.row), c, s)
				shift := float64(gap * s * s)
				o.d, p.d, p.z = o.d+shift, max(p.d-shift, o.d), length
				if o.side != p.side {
					p.side = both
				}
				coupled = coupled[:last]
				settled = append(settled, o)
			}
		}
		coupled = append(coupled, p)
	}
	return coupled, settled
}

// merge writes the eigenpairs of the whole to d and q. It groups the basis
// vectors by side, so that the products skip the halves that are zero.
func (s solver) merge(d []float64, q linalg.View, equation *secular, coupled, settled []pole) {
	n := len(d)
	k := len(coupled)
	basis := linalg.View{Data: s.halves, Rows: n, Cols: n, Stride: n, Step: 1}
	place := make([]int, k)
	placed := 0
	var ends [right + 1]int
	for group := range ends {
		for i, p := range coupled {
			if p.side == side(group) {
				copy(basis.Row(placed), q.Row(p.row))
				place[i] = placed
				placed++
			}
		}
		ends[group] = placed
	}
	for i, p := range settled {
		copy(basis.Row(k+i), q.Row(p.row))
		d[k+i] = p.d
	}
	linalg.Copy(q.Slice(k, n, 0, n), basis.Slice(k, n, 0, n))

	for top := 0; top < k; top += mergeRows {
		bottom := min(top+mergeRows, k)
		u := linalg.View{Data: s.coefficients, Rows: bottom - top, Cols: k, Stride: k, Step: 1}
		for i := top; i < bottom; i++ {
			d[i] = equation.eigenpair(i, u.Row(i-top), place)
		}
		linalg.MultiplyOn(s.team, q.Slice(top, bottom, 0, n/2), u.Slice(0, u.Rows, 0, ends[both]), basis.Slice(0, ends[both], 0, n/2), 0)
		linalg.MultiplyOn(s.team, q.Slice(top, bottom, n/2, n), u.Slice(0, u.Rows, ends[left], k), basis.Slice(ends[left], k, n/2, n), 0)
	}
}

// ascending returns the indices that sort x. Ties keep their order.
func ascending(x []float64) []int {
	order := make([]int, len(x))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(x[i], x[j]), i-j) })
	return order
}
