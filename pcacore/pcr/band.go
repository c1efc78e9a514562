package pcr

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// band stands for n rows of a model with m features and a head of h.
//
// Reflections from the left and right turn an n × m standard normal matrix into
// one whose row i holds χ(n − i), then h − 1 normal entries, then χ(m − h − i),
// from column i on, all independent. They leave the first h columns in place,
// and so change neither C, β nor the distribution of the label noise. A band
// therefore has exactly the results of the rows, from min(n, m) × (h + 1) numbers.
type band struct {
	entries linalg.View // row i starts at column i
	columns int
	blocks  map[int]block // by their rows
}

// block is the decomposition of a band's first rows. Entries shrink down the
// band, so the leading singular vectors die away long before its end.
type block struct {
	svd
	// settled counts the leading components that are also the whole band's.
	settled int
}

const (
	firstBlock = 512
	// A component has settled when later rows add less than this share to its
	// eigenvalue, which leaves a relative residual near 10⁻⁹.
	unsettled = 1e-18
)

func (m *Model) band(n int, rng *rand.Rand) *band {
	h := len(m.head)
	rows := min(n, m.features)
	b := &band{linalg.NewView(rows, h+1), min(rows+h, m.features), map[int]block{}}
	chi := func(freedom int) float64 { return math.Sqrt(distuv.ChiSquared{K: float64(freedom), Src: rng}.Rand()) }
	for i := range rows {
		row := b.row(i)
		for j := range row {
			switch j {
			case 0:
				row[j] = chi(n - i)
			case h:
				row[j] = chi(m.features - h - i)
			default:
				row[j] = rng.NormFloat64()
			}
			row[j] *= math.Sqrt(m.variance(i + j))
		}
	}
	return b
}

func (b *band) row(i int) []float64 { return b.entries.Row(i)[:min(b.entries.Cols, b.columns-i)] }

// times returns entry i of Bv, for a v whose later coordinates are 0.
func (b *band) times(i int, v []float64) float64 {
	row := b.row(i)
	v = v[min(i, len(v)):]
	return linalg.Dot(row[:min(len(row), len(v))], v)
}

// dense returns the first rows, without the columns in which all are 0.
func (b *band) dense(rows int) linalg.View {
	x := linalg.NewView(rows, min(rows+b.entries.Cols-1, b.columns))
	for i := range rows {
		copy(x.Row(i)[i:], b.row(i))
	}
	return x
}

func (b *band) block(rows int) (block, error) {
	if known, ok := b.blocks[rows]; ok {
		return known, nil
	}
	s, err := decompose(b.dense(rows))
	if err != nil {
		return block{}, err
	}
	settled := 0
	for ; settled < len(s.squares); settled++ {
		var rest float64
		for i := rows; i < min(s.right.Cols, b.entries.Rows); i++ {
			score := b.times(i, s.right.Row(settled))
			rest += float64(score * score)
		}
		if rest > unsettled*s.squares[settled] {
			break
		}
	}
	b.blocks[rows] = block{s, settled}
	return b.blocks[rows], nil
}

// grow returns the smallest block that is enough, or else the whole band. No
// block under the given size is tried.
func (b *band) grow(least int, enough func(block) bool) (block, error) {
	for rows := firstBlock; 4*rows < 3*b.entries.Rows; rows += rows / 2 {
		if rows < least {
			continue
		}
		if part, err := b.block(rows); err != nil || enough(part) {
			return part, err
		}
	}
	return b.block(b.entries.Rows)
}

// leading returns at most k components. They do not depend on earlier calls.
func (b *band) leading(k int) (svd, error) {
	part, err := b.grow(k, func(part block) bool { return part.settled >= k })
	return part.first(k), err
}

// count returns the fewest components whose share of the variance reaches the threshold.
func (b *band) count(threshold float64) (int, error) {
	total := linalg.Dot(b.entries.Data, b.entries.Data)
	within := func(part block) int {
		known := part.squares[:part.settled:part.settled]
		return count(append(known, total-linalg.Sum(known)), threshold)
	}
	part, err := b.grow(0, func(part block) bool { return within(part) <= part.settled })
	if part.left.Cols == b.entries.Rows {
		return count(part.squares, threshold), err
	}
	return within(part), err
}
