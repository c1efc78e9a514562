package explain

import (
	"context"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// game gives the worth of coalitions: the mean logits over the background when a
// coalition's features are those of an explained row.
//
// At the cut, such a mixed input is W(m∘x) + W((1 − m)∘b) for the mask m. So the head
// meets each row and each background row once, not once per pair of them, and the
// opposite coalition costs it a subtraction. The output layer is linear, and meets only the mean.
type game struct {
	split
	players []int // the features that coalitions are made of

	// x holds the background and then the explained rows. whole, inside and outside are the
	// head's output for all their features, for a coalition's and for the others.
	x                      []float32
	background, rows       int
	whole, inside, outside block

	front, body, last *mlp.Scorer
	ones              []float32
}

// newGame makes room for at most the given number of explained rows at a time.
func newGame(n mlp.Network, players []int, background []float32, rows int) *game {
	g := &game{split: newSplit(n), players: players, x: slices.Clone(background), background: len(background) / n[0].In}
	hidden := g.tail[:len(g.tail)-1]
	out := g.tail[len(g.tail)-1]
	g.front = mlp.NewScorer(g.background+rows, g.head.In, g.head)
	g.body = mlp.NewScorer(g.background, g.head.Out, hidden...)
	g.last = mlp.NewScorer(rows, out.In, out)
	g.ones = slices.Repeat([]float32{1}, g.background)
	return g
}

// load sets the explained rows.
func (g *game) load(rows []float32) {
	p := g.head.In
	g.x = append(g.x[:g.background*p], rows...)
	g.rows = len(rows) / p
	in := blockOf(g.front.Input())
	in.fill(g.x, p)
	g.whole = blockOf(g.front.Run(g.background + g.rows)).clone()
	g.inside, g.outside = g.whole.clone(), g.whole.clone()
	in.fill(make([]float32, len(g.x)), p)
}

// contrast sets dst, by row and class, to the worth of a coalition minus that of its opposite.
func (g *game) contrast(ctx context.Context, dst []float64, members []int) error {
	p := g.head.In
	all := g.background + g.rows
	in := blockOf(g.front.Input())
	for i := range all {
		masked := in.row(i, p)
		x := g.x[i*p:][:p]
		clear(masked)
		for _, m := range members {
			masked[g.players[m]] = x[g.players[m]]
		}
	}
	part := blockOf(g.front.Run(all))
	width := g.head.Out
	for i := range all {
		whole := g.whole.row(i, width)
		inside := g.inside.row(i, width)
		outside := g.outside.row(i, width)
		for k, v := range part.row(i, width) {
			inside[k], outside[k] = v, whole[k]-v
		}
		if i >= g.background { // each sum has one explained row, and so gets the bias once
			for k, b := range g.bias {
				inside[k] += b
				outside[k] += b
			}
		}
	}
	clear(dst)
	if err := g.addWorth(ctx, dst, 1, g.inside, g.outside); err != nil {
		return err
	}
	return g.addWorth(ctx, dst, -1, g.outside, g.inside)
}

// addWorth mixes each explained row of own with every background row of others. It sums
// where it should average, which scales all but the output's bias, and that cancels in a contrast.
func (g *game) addWorth(ctx context.Context, dst []float64, sign float64, own, others block) error {
	mixed := blockOf(g.body.Input())
	sums := blockOf(g.last.Input())
	out := g.tail[len(g.tail)-1]
	for i := range g.rows {
		if err := ctx.Err(); err != nil {
			return err
		}
		copy(mixed.data, others.data[:(g.background-1)*others.stride+g.head.Out])
		g.activate(mixed, g.ones, own.data[(g.background+i)*own.stride:])
		h := blockOf(g.body.Run(g.background))
		for left, width := 0, padded(out.In); left < width; left += kernel.Wide {
			kernel.Best.Mul32(kernel.Product[float32]{
				M: 1, K: g.background, Width: min(kernel.Wide, width-left),
				A: g.ones, AStep: 1, B: h.data[left:], BStep: h.stride, C: sums.data[i*sums.stride+left:],
			})
		}
	}
	logits := blockOf(g.last.Run(g.rows))
	scale := sign / float64(g.background)
	for i := range g.rows {
		for class, z := range logits.row(i, out.Out) {
			dst[i*out.Out+class] += float64(scale * float64(z))
		}
	}
	return nil
}
