package explain

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// The default and the largest budget of coalitions.
const (
	DefaultCoalitions = 2048
	MaxCoalitions     = 1 << 22
)

// SHAP is Kernel SHAP on the logits. A row's values for a class sum to its logit
// minus the background's mean logit, whatever the budget.
//
// A feature that has one value in a row and in all the background gets exactly 0. One that
// has it in every row takes no part in coalitions, and does not count below.
//
// A budget of 2ᵖ − 2 for p features gives exact Shapley values. Short of that, one under 16p is too small
// to settle them, and the fit is drawn towards expected gradients, which are exact for a linear model.
type SHAP struct {
	// Background has the rows, usually a sample of the training rows, whose
	// values stand in for the features outside a coalition.
	Background []float32
	// Coalitions is the most that are tried, besides the empty and the full one.
	// Each is tried with its opposite, and all rows share them. 0 means DefaultCoalitions.
	Coalitions int
	Seed       uint64
}

// chunkRows is how many rows are explained at once, which bounds the working memory.
const chunkRows = 64

func (s SHAP) pairs() int { return cmp.Or(s.Coalitions, DefaultCoalitions) / 2 }

// Explain gives local and global values, and the base.
func (s SHAP) Explain(ctx context.Context, n mlp.Network, rows mlp.Samples) (*Attribution, error) {
	count, err := s.check(n, rows.X)
	if err != nil {
		return nil, err
	}
	p := n[0].In
	classes := classesOf(n)
	logits, err := n.Logits(append(rows.X[:len(rows.X):len(rows.X)], s.Background...))
	if err != nil {
		return nil, err
	}
	a := newAttribution(count, classes, p)
	a.Base = columnMeans(logits[count*classes:], classes)

	varies := differing(s.Background, s.Background[:p])
	players := []int(nil)
	for j, differs := range differing(rows.X, s.Background[:p]) {
		if differs || varies[j] {
			players = append(players, j)
		}
	}
	if len(players) == 0 {
		return a, ctx.Err()
	}
	fit, err := newRegression(ctx, len(players), choosePairs(rand.New(rand.NewPCG(s.Seed, 1)), len(players), s.pairs()))
	if err != nil {
		return nil, err
	}
	g := newGame(n, players, s.Background, min(count, chunkRows))
	for first := 0; first < count; first += chunkRows {
		size := min(chunkRows, count-first)
		x := rows.X[first*p:][:size*p]
		totals := make([]float64, size*classes)
		for k := range totals {
			totals[k] = float64(logits[first*classes+k]) - a.Base[k%classes]
		}
		values := linalg.NewView(len(totals), len(players))
		settle := func() {
			for k, total := range totals {
				row := x[k/classes*p:]
				balance(values.Row(k), total, func(m int) bool { j := players[m]; return varies[j] || row[j] != s.Background[j] })
			}
		}
		if fit.thin {
			if err := s.expectedGradients(ctx, values, n, x, players); err != nil {
				return nil, err
			}
		}
		settle()
		g.load(x)
		if err := fit.refine(ctx, g, values, totals); err != nil {
			return nil, err
		}
		settle()
		for k := range totals {
			for m, v := range values.Row(k) {
				a.Local[first+k/classes][k%classes][players[m]] = v
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return a.summarise()
}

func (s SHAP) check(n mlp.Network, x []float32) (rows int, err error) {
	if s.Coalitions < 0 || s.Coalitions > MaxCoalitions {
		return 0, fmt.Errorf("a budget of %d coalitions is out of range; give 1 to %d, or 0 for %d", s.Coalitions, MaxCoalitions, DefaultCoalitions)
	}
	if _, err := checkRows(n, "background", s.Background); err != nil {
		return 0, err
	}
	return checkRows(n, "rows", x)
}

// differing says of each feature whether some row of x differs there from the given one.
func differing(x, from []float32) []bool {
	differs := make([]bool, len(from))
	for at, v := range x {
		if j := at % len(from); v != from[j] {
			differs[j] = true
		}
	}
	return differs
}

// balance makes the least change after which values sum to total and the idle ones are 0.
// True Shapley values are like that, so it can only bring an estimate closer.
func balance(values []float64, total float64, active func(player int) bool) {
	var count float64
	for m, v := range values {
		if active(m) {
			total, count = total-v, count+1
		}
	}
	for m := range values {
		if active(m) {
			values[m] += total / count
		} else {
			values[m] = 0
		}
	}
}

// expectedGradients adds to values, by row and class, the mean of (x − b) times the
// gradient at points between each row x and the background rows b.
func (s SHAP) expectedGradients(ctx context.Context, values linalg.View, n mlp.Network, x []float32, players []int) error {
	p := n[0].In
	classes := classesOf(n)
	slopes := newGradients(n)
	background := len(s.Background) / p
	count := pathPoints(background)
	points := mat.NewDense(count, p, nil)
	for i := range len(x) / p {
		row := x[i*p:][:p]
		for k := range count {
			along := (float64(k) + 0.5) / float64(count)
			point := points.RawRowView(k)
			for j, b := range s.Background[k%background*p:][:p] {
				point[j] = float64(b) + float64(along*(float64(row[j])-float64(b)))
			}
		}
		err := slopes.each(ctx, points, func(class int, gradient *mat.Dense) {
			sums := values.Row(i*classes + class)
			for k := range count {
				b := s.Background[k%background*p:]
				slope := gradient.RawRowView(k)
				for m, j := range players {
					sums[m] += slope[j] * (float64(row[j]) - float64(b[j])) / float64(count)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// pathPoints is the least multiple of the background's rows that reaches 64.
func pathPoints(background int) int { return (63/background + 1) * background }
