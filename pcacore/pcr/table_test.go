//go:build !race

package pcr

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

func TestTableMatchesDenseComputation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const held = 4
		n := rapid.OneOf(rapid.IntRange(3, 20), rapid.Just(blockRows+3)).Draw(t, "rows")
		m := rapid.IntRange(2, 20).Draw(t, "columns")
		if n < blockRows && rapid.Bool().Draw(t, "wide") {
			m += 2 * blockColumns
		}
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		x, y, rows := gaussian(rng, n+held, m+3), normals(nil, n+held, 1, rng), rng.Perm(n+held)
		s := Split{rows[:n], rows[n:], DrawColumns(m+3, m, 1)}
		x.SetCol(s.Columns[0], slices.Repeat([]float64{7}, n+held))
		x.Set(rng.IntN(n+held), s.Columns[1], math.NaN())
		table := tableOf(x, y)
		r := Must(FitTable(t.Context(), table, s))(t)

		all, labels := mat.NewDense(n+held, m, nil), make([]float64, n+held)
		for i, row := range rows {
			table.Read(row, s.Columns, all.RawRowView(i))
			labels[i] = y[row]
		}
		train, mean := all.Slice(0, n, 0, m), stat.Mean(labels[:n], nil)
		scaler := pca.FitScaler(pca.RowsOf(train))
		for i := range rows {
			scaler.Apply(all.RawRowView(i))
			labels[i] -= mean
		}
		near(t, "the prediction of no components", r.Predict(Zero).Labels[0], mean, 1e-12)
		for _, k := range []int{rapid.IntRange(1, 25).Draw(t, "k"), Direct} {
			v, values := components(train, k)
			got, want := r.Predict(k), mul(all.Slice(n, n+held, 0, m), mul(estimator(train, v), column(labels[:n], n)))
			if used := min(k, len(values)); got.Components != used || got.Capped != (k != Direct && k > used) || r.Count(1) != len(values) {
				t.Fatalf("%d components at rank %d gave %+v", k, len(values), got)
			}
			near(t, "the first eigenvalue", r.Values[0], values[0]*values[0]/float64(n), 1e-9)
			var mse float64
			for i, label := range got.Labels {
				near(t, "a prediction", label-mean, want.At(i, 0), 1e-6*(1+math.Abs(label)))
				mse += math.Pow(want.At(i, 0)-labels[n+i], 2) / held
			}
			near(t, "the test error", got.TestMSE, mse, 1e-6*(1+mse))
		}
	})
}

func TestOddTables(t *testing.T) {
	for _, m := range []int{2, 9} { // one for each form
		x, y := mat.NewDense(5, m, nil), []float64{1, 2, 3, 4, 5}
		table, s := tableOf(x, y), Split{[]int{0, 1, 2}, []int{3, 4}, DrawColumns(m, m, 0)}
		if p := Must(FitTable(t.Context(), table, s))(t).Predict(1); p.Components != 0 || !p.Capped || p.TestMSE != 6.5 {
			t.Errorf("constant columns gave %+v", p)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := FitTable(ctx, table, s); !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled fit gave %v", err)
		}
		refused := func(want string, s Split) {
			if _, err := FitTable(t.Context(), table, s); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
		refused("0 test rows", Split{s.Train, nil, s.Columns})
		refused("names row 5", Split{s.Train, []int{5}, s.Columns})
		x.Set(4, 1, math.Inf(1))
		refused("row 4, column 1 is +Inf", s)
		y[2] = math.NaN()
		refused("label of row 2 is NaN", s)
	}
}

func TestColumnDrawsAreNested(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count, seed := rapid.IntRange(0, 40).Draw(t, "count"), rapid.Uint64().Draw(t, "seed")
		few, more := DrawColumns(30, count, seed), DrawColumns(30, count+3, seed)
		outside := slices.ContainsFunc(few, func(j int) bool { return !slices.Contains(more, j) })
		if outside || !slices.IsSorted(few) || len(slices.Compact(few)) != min(count, 30) {
			t.Fatal(few, more)
		}
	})
}
