package explain

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// regression is Kernel SHAP's weighted least squares, factored once for all rows and classes.
//
// Values φ sum to the total Δ. Under that constraint a coalition S and its opposite give one
// equation, (v(S) − v(S̄) + Δ)/2 − Δ|S|/q = z·φ, where z is S's mask minus its mean and q counts
// the players. Every z is orthogonal to 1, so a step in their span keeps the sum.
type regression struct {
	players int
	pairs   []pair
	// thin says that there are too few pairs to settle the values without a first guess.
	thin bool
	// inverse is that of ZZᵀ if there are fewer pairs than players, and else that of ZᵀZ.
	inverse linalg.View
	z       linalg.View // room for the pairs that are taken at once
}

const (
	blockPairs = 256
	// With fewer pairs than this for each player, a plain fit is about as noisy as the first guess, or worse.
	amplePairs = 8
	// leastRidge, a share of the mean eigenvalue, only guards against a singular sample.
	leastRidge = 1e-9
)

func isThin(players, pairs int) bool { return pairs < min(amplePairs*players, allPairs(players)) }

func (r *regression) wide() bool { return len(r.pairs) < r.players }

func newRegression(ctx context.Context, players int, pairs []pair) (*regression, error) {
	r := &regression{players: players, pairs: pairs, thin: isThin(players, len(pairs))}
	side := min(players, len(pairs))
	if side == 0 {
		return r, nil
	}
	gram := mat.NewSymDense(side, nil)
	cells := linalg.Upper(gram)
	if r.wide() {
		r.z = linalg.NewView(len(pairs), players)
		z := r.design(pairs)
		linalg.Multiply(cells, z, z.T(), linalg.Triangle)
	} else {
		r.z = linalg.NewView(blockPairs, players)
		for some := range slices.Chunk(pairs, blockPairs) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			z := r.design(some)
			linalg.Multiply(cells, z.T(), z, linalg.Add|linalg.Triangle)
		}
	}

	mean := gram.Trace() / float64(side)
	ridge := leastRidge
	identity := mat.NewDense(side, side, nil)
	if r.thin {
		ridge = float64(side) / float64(len(pairs)) // the guess weighs as much as one pair for each player
	}
	for i := range side {
		row := cells.Row(i)[i:]
		row[0] += float64(ridge * mean)
		for j := 0; j < len(row) && !r.wide(); j++ {
			row[j] += mean / float64(side) // ZᵀZ is singular along 1, where no step goes
		}
		identity.Set(i, i, 1)
	}
	root := linalg.SolveRoot(gram, identity)
	if root == nil {
		return nil, errors.New("the sampled coalitions cannot be fitted; try another seed")
	}
	r.inverse = linalg.ViewOf(linalg.Mul(root.T(), root))
	return r, ctx.Err()
}

// design returns each pair's z, times the root of its weight.
func (r *regression) design(pairs []pair) linalg.View {
	var members []int
	for i, p := range pairs {
		members = p.members(members[:0])
		row := r.z.Row(i)
		root := math.Sqrt(p.weight)
		outside := -root * float64(len(members)) / float64(r.players)
		for j := range row {
			row[j] = outside
		}
		for _, m := range members {
			row[m] += root
		}
	}
	return r.z.Slice(0, len(pairs), 0, r.players)
}

// refine moves each row of values, a guess that sums to its total, to the fit of the game.
func (r *regression) refine(ctx context.Context, g *game, values linalg.View, totals []float64) error {
	if len(r.pairs) == 0 {
		return nil
	}
	step := linalg.NewView(values.Rows, r.players)
	targets := linalg.NewView(r.z.Rows, values.Rows)
	var members []int
	for some := range slices.Chunk(r.pairs, r.z.Rows) {
		t := targets.Slice(0, len(some), 0, values.Rows)
		for i, p := range some {
			members = p.members(members[:0])
			row := t.Row(i)
			root := math.Sqrt(p.weight)
			share := float64(len(members)) / float64(r.players)
			if err := g.contrast(ctx, row, members); err != nil {
				return err
			}
			for k, total := range totals {
				row[k] = root * (float64(row[k]/2) + float64(total*(0.5-share)))
			}
		}
		z := r.design(some)
		linalg.Multiply(t, z, values.T(), linalg.Subtract)
		if r.wide() { // all the pairs are in this block
			solved := linalg.NewView(values.Rows, len(some))
			linalg.Multiply(solved, t.T(), r.inverse, 0)
			linalg.Multiply(values, solved, z, linalg.Add)
			return nil
		}
		linalg.Multiply(step, t.T(), z, linalg.Add)
	}
	linalg.Multiply(values, step, r.inverse, linalg.Add)
	return nil
}
