package explain

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

func gaussian(rng *rand.Rand, n int, deviation float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(deviation * rng.NormFloat64())
	}
	return x
}

// network has the shape of pcsinit's.
func network(rng *rand.Rand, s Shape) mlp.Network {
	n := mlp.Network{{In: s.Features, Out: s.Width, Weights: gaussian(rng, s.Features*s.Width, 1/math.Sqrt(float64(s.Features))), Activation: mlp.Linear}}
	for _, out := range append(slices.Repeat([]int{s.Width}, s.HiddenLayers), s.Classes) {
		n = append(n, mlp.Layer{In: s.Width, Out: out, Weights: mlp.He(rng, s.Width, out), Bias: gaussian(rng, out, 0.1), Activation: mlp.ReLU})
	}
	n[len(n)-1].Activation = mlp.Linear
	return n
}

type problem struct {
	n          mlp.Network
	p, classes int
	background []float32
	rows       mlp.Samples
}

func (c problem) row(i int) []float32 { return c.rows.X[i*c.p:][:c.p] }

// drawProblem mixes widths, biases and activations, and makes some features constant.
func drawProblem(t *rapid.T, features, rows int, activations ...mlp.Activation) problem {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	c := problem{p: rapid.IntRange(1, features).Draw(t, "features"), classes: rapid.IntRange(1, 4).Draw(t, "classes")}
	if len(activations) == 0 {
		activations = []mlp.Activation{mlp.ReLU, mlp.Linear, mlp.LeakyReLU}
	}
	in := c.p
	for _, out := range append(rapid.SliceOfN(rapid.IntRange(1, 60), 1, 3).Draw(t, "widths"), c.classes) {
		l := mlp.Layer{In: in, Out: out, Weights: gaussian(rng, in*out, 1/math.Sqrt(float64(in))), Activation: rapid.SampledFrom(activations).Draw(t, "activation")}
		if rapid.Bool().Draw(t, "bias") {
			l.Bias = gaussian(rng, out, 0.3)
		}
		c.n, in = append(c.n, l), out
	}
	c.n[len(c.n)-1].Activation = mlp.Linear
	rows = rapid.IntRange(1, rows).Draw(t, "rows")
	c.background, c.rows.X = gaussian(rng, c.p*rapid.IntRange(1, 9).Draw(t, "background"), 1), gaussian(rng, c.p*rows, 1)
	for range rows {
		c.rows.Labels = append(c.rows.Labels, rng.Int32N(int32(c.classes)))
	}
	for _, j := range rapid.SliceOfN(rapid.IntRange(0, c.p-1), 0, 2).Draw(t, "constant") {
		for at := j; at < len(c.background); at += c.p {
			c.background[at] = 0.5
		}
		for i := range rapid.IntRange(0, rows).Draw(t, "rows that share it") {
			c.row(i)[j] = 0.5
		}
	}
	return c
}

// plainLogits is the forward pass as a textbook has it, in float64.
func plainLogits(n mlp.Network, x []float64) []float64 {
	for _, l := range n {
		out := make([]float64, l.Out)
		for k := range out {
			if l.Bias != nil {
				out[k] = float64(l.Bias[k])
			}
			for j, v := range x {
				out[k] += float64(l.Weights[k*l.In+j]) * v
			}
			out[k] = max(out[k], l.Activation.Slope()*out[k])
		}
		x = out
	}
	return x
}

func widen(x []float32) []float64 { return columnMeans(x, len(x)) }

// shapley follows the definition: marginal contributions to every coalition.
func shapley(t *rapid.T, c problem, row []float32) [][]float64 {
	worth := make([][]float64, 1<<c.p)
	for set := range worth {
		mixed := slices.Clone(c.background)
		for at := range mixed {
			if set>>(at%c.p)&1 == 1 {
				mixed[at] = row[at%c.p]
			}
		}
		worth[set] = columnMeans(testenv.Must(c.n.Logits(mixed))(t), c.classes)
	}
	values := grid(c.classes, c.p)
	for set := range worth {
		for j := range c.p {
			for class := 0; class < c.classes && set>>j&1 == 0; class++ {
				orders := c.p * combin.Binomial(c.p-1, bits.OnesCount(uint(set)))
				values[class][j] += (worth[set|1<<j][class] - worth[set][class]) / float64(orders)
			}
		}
	}
	return values
}

func TestAFullBudgetGivesShapleyValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawProblem(t, 7, 2)
		got := testenv.Must(SHAP{Background: c.background, Coalitions: max(1<<c.p-2, 1)}.Explain(t.Context(), c.n, c.rows))(t)
		for i := range got.Local {
			for class, want := range shapley(t, c, c.row(i)) {
				near(t, "values", got.Local[i][class], want, 1e-4)
			}
		}
	})
}

func TestAnyBudgetSumsToTheLogitDifference(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawProblem(t, 40, chunkRows+6)
		s := SHAP{c.background, rapid.IntRange(1, 200).Draw(t, "budget"), rapid.Uint64().Draw(t, "seed")}
		got := testenv.Must(s.Explain(t.Context(), c.n, c.rows))(t)
		base, varies := columnMeans(testenv.Must(c.n.Logits(c.background))(t), c.classes), differing(c.background, c.background[:c.p])
		for i, row := range got.Local {
			for class, logit := range testenv.Must(c.n.Logits(c.row(i)))(t) {
				near(t, "sum", []float64{floats.Sum(row[class])}, []float64{float64(logit) - base[class]}, 1e-9)
				for j, v := range row[class] {
					if v != 0 && !varies[j] && c.row(i)[j] == c.background[j] {
						t.Fatalf("constant feature %d gets %v", j, v)
					}
				}
			}
		}
		if !reflect.DeepEqual(got, testenv.Must(s.Explain(t.Context(), c.n, c.rows))(t)) {
			t.Fatal("a second run differs")
		}
	})
}

func TestALinearModelIsExactByBothRoutes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawProblem(t, 40, 3, mlp.Linear)
		s := SHAP{Background: c.background, Coalitions: rapid.IntRange(1, 300).Draw(t, "budget")}
		want, mean := testenv.Must(Saliency{}.Explain(t.Context(), c.n, c.rows))(t), columnMeans(c.background, c.p)
		for i, row := range want.Local {
			for _, slopes := range row {
				floats.Mul(slopes, floats.SubTo(make([]float64, c.p), widen(c.row(i)), mean))
			}
		}
		sameLocal(t, testenv.Must(s.Explain(t.Context(), c.n, c.rows))(t), want, 1e-4)
		in := testenv.Must(s.Indirect(t.Context(), c.n, c.rows))(t)
		for i, scores := range in.scores {
			for class := 0; class < c.classes && !slices.Contains(scores, 0); class++ { // the fallback is not exact
				near(t, "spread values", in.Features.Local[i][class], want.Local[i][class], 1e-3)
			}
		}
	})
}

func TestPairsAreDistinctAndWithinTheBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		players, budget := rapid.IntRange(1, 40).Draw(t, "players"), rapid.IntRange(0, 1200).Draw(t, "budget")
		pairs := choosePairs(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), players, budget)
		if want := min(budget, allPairs(players)); len(pairs) != want {
			t.Fatalf("%d pairs, want %d", len(pairs), want)
		}
		seen := map[string]bool{}
		for _, p := range pairs {
			members := p.members(nil)
			var others []int
			for m := range players {
				if !slices.Contains(members, m) {
					others = append(others, m)
				}
			}
			if seen[p.set] || len(members) == 0 || len(others) == 0 || !(p.weight > 0) {
				t.Fatalf("coalition %v with weight %v is repeated or void", members, p.weight)
			}
			seen[p.set], seen[setOf(players, others)] = true, true
		}
	})
}

func TestSaliencyMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const step = 1e-8 // too short to meet a corner
		c := drawProblem(t, 6, chunkRows+6)
		got := testenv.Must(Saliency{}.Explain(t.Context(), c.n, c.rows))(t)
		for _, i := range []int{0, len(got.Local) - 1} {
			for j := range c.p {
				above, below := widen(c.row(i)), widen(c.row(i))
				above[j], below[j] = above[j]+step, below[j]-step
				high, low := plainLogits(c.n, above), plainLogits(c.n, below)
				for class := range high {
					near(t, "gradient", got.Local[i][class][j:j+1], []float64{(high[class] - low[class]) / (2 * step)}, 1e-5)
				}
			}
		}
	})
}

func TestPermutationMatchesShuffledCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawProblem(t, 5, chunkRows+6)
		e := Permutation{rapid.IntRange(1, 3).Draw(t, "repeats"), rapid.Uint64().Draw(t, "seed")}
		rng, count := rand.New(rand.NewPCG(e.Seed, 2)), len(c.rows.Labels)
		global, overall, sizes := grid(c.classes, c.p), make([]float64, c.p), make([]float64, c.classes)
		for _, label := range c.rows.Labels {
			sizes[label]++
		}
		for range e.Repeats {
			for i, from := range rng.Perm(count) {
				for j := range c.p {
					x, label := widen(c.row(i)), c.rows.Labels[i]
					for _, sign := range []float64{1, -1} {
						if floats.MaxIdx(plainLogits(c.n, x)) == int(label) {
							global[label][j] += sign / sizes[label] / float64(e.Repeats)
							overall[j] += sign / float64(count*e.Repeats)
						}
						x[j] = float64(c.row(from)[j])
					}
				}
			}
		}
		got := testenv.Must(e.Explain(t.Context(), c.n, c.rows))(t)
		near(t, "overall", got.Overall, overall, 1e-12)
		near(t, "by class", slices.Concat(got.Global...), slices.Concat(global...), 1e-12)
	})
}
