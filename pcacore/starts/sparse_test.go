package starts

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	. "github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// factorRows returns standardised rows in which feature j follows factor j modulo their count.
// The numbers are uniform, since normal ones differ in their last bits between processors.
func factorRows(seed uint64, n, features, factors int) [][]float64 {
	rng := rand.New(rand.NewPCG(seed, 1))
	rows := make([][]float64, n)
	hidden := make([]float64, factors)
	for i := range rows {
		for k := range hidden {
			hidden[k] = float64(rng.IntN(1000))
		}
		for j := range features {
			noise := rng.IntN(500 + 100*(j%7))
			rows[i] = append(rows[i], hidden[j%factors]+float64(noise))
		}
	}
	scaler := pca.FitScaler(rowsOf(rows))
	for _, row := range rows {
		scaler.Apply(row)
	}
	return rows
}

func rowsOf(rows [][]float64) pca.Rows {
	return pca.Rows{N: len(rows), P: len(rows[0]), Read: func(i int, dst []float64) { copy(dst, rows[i]) }}
}

func TestSparseMatchesScikitLearn(t *testing.T) {
	const r = 4
	sparsities := []float64{0.1, 0.3, 0.5}
	rows := factorRows(1, 25, 30, r)
	var want [][][]float64
	AskScikitLearn(t, "testdata/sparse.py", map[string]any{"Rows": rows, "R": r, "Sparsities": sparsities}, &want)

	d := Must(pca.Fit(rowsOf(rows)))(t)
	for i, sparsity := range sparsities {
		got := Must(Sparse(t.Context(), d, r, sparsity))(t)
		for j, component := range want[i] {
			floats.Scale(math.Copysign(1, largest(component)), component)
			if gap := floats.Distance(got.RawRowView(j), component, math.Inf(1)); !(gap < 1e-5) {
				t.Errorf("at sparsity %g, component %d is off by %g", sparsity, j, gap)
			}
		}
	}
}

func support(component []float64) (features []int) {
	for j, x := range component {
		if x != 0 {
			features = append(features, j)
		}
	}
	return features
}

func TestSparseFindsGroupsOfFeatures(t *testing.T) {
	const groups = 3
	d := Must(pca.Fit(rowsOf(factorRows(2, 300, 4*groups, groups))))(t)
	components := Must(Sparse(t.Context(), d, groups, 0.3))(t)
	var got [][]int
	for j := range groups {
		got = append(got, support(components.RawRowView(j)))
	}
	slices.SortFunc(got, slices.Compare)
	if fmt.Sprint(got) != "[[0 3 6 9] [1 4 7 10] [2 5 8 11]]" {
		t.Errorf("the components hold the features %v", got)
	}
}

func TestSparseComponentsAreDistinctUnitVectors(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		features := rapid.IntRange(1, 16).Draw(t, "features")
		rows := factorRows(rapid.Uint64().Draw(t, "seed"), rapid.IntRange(2, 20).Draw(t, "rows"), features, 3)
		if rapid.Bool().Draw(t, "a constant feature") {
			for _, row := range rows {
				row[0] = 0
			}
		}
		d := Must(pca.Fit(rowsOf(rows)))(t)
		r := rapid.IntRange(1, features).Draw(t, "r")
		if !mat.Equal(Must(Sparse(t.Context(), d, r, 0))(t), d.Components(r)) {
			t.Fatal("a sparsity of 0 changes the components")
		}
		sparsity := rapid.SampledFrom([]float64{0.05, 0.3, 0.7, 0.999}).Draw(t, "sparsity")
		components := Must(Sparse(t.Context(), d, r, sparsity))(t)
		for j := range r {
			row := components.RawRowView(j)
			if !(math.Abs(norm(row)-1) < 1e-12) || largest(row) < 0 {
				t.Fatalf("component %d is %v", j, row)
			}
			for earlier := range j {
				if j < d.Rank() && len(support(row)) == 1 && slices.Equal(support(row), support(components.RawRowView(earlier))) {
					t.Fatalf("components %d and %d are the same feature", earlier, j)
				}
			}
		}
	})
}

func TestDescendEqualsRowByRowUpdates(t *testing.T) {
	const r = 2*sweepBlock + 3
	d := Must(pca.Fit(rowsOf(factorRows(3, 60, 40, 5))))(t)
	f := newFactors(d, r, 0.1)
	f.updateLoadings()
	f.updateScores()

	dense := func(v linalg.View) *mat.Dense { return mat.NewDense(v.Rows, v.Cols, slices.Clone(v.Data)) }
	want := dense(f.loadings)
	scores := dense(f.scores)
	for j := range r {
		var rest, step mat.Dense
		rest.Mul(scores.T(), want)
		rest.Sub(dense(f.data), &rest)
		step.Mul(scores.RowView(j).T(), &rest)
		floats.AddScaled(want.RawRowView(j), 1/mat.Dot(scores.RowView(j), scores.RowView(j)), step.RawRowView(0))
	}
	descend(f.loadings, f.scores, f.data, func([]float64, float64) {})
	if !mat.EqualApprox(dense(f.loadings), want, 1e-10) {
		t.Error("the updates in blocks differ")
	}
}

// When this digest changes, so do the results of trials that start from sparse components.
func TestSparseHasTheSameBitsOnEveryVectorKernel(t *testing.T) {
	d := Must(pca.Fit(rowsOf(factorRows(4, 30, 20, 4))))(t)
	digest := func() string {
		components := Must(Sparse(t.Context(), d, sweepBlock+2, 0.2))(t)
		return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, components.RawMatrix().Data)))
	}
	want := "741ae427f0857a51"
	if kernel.Best.Name == "portable" {
		want = digest()
	}
	if got := digest(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSparseRefusals(t *testing.T) {
	d := Must(pca.Fit(rowsOf(factorRows(5, 10, 4, 2))))(t)
	for _, bad := range []struct {
		r        int
		sparsity float64
	}{{0, 0.1}, {5, 0.1}, {2, 1}, {2, -0.1}, {2, math.NaN()}} {
		if _, err := Sparse(t.Context(), d, bad.r, bad.sparsity); err == nil {
			t.Errorf("%+v is accepted", bad)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Sparse(ctx, d, 2, 0.1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

func BenchmarkSparse(b *testing.B) {
	d := Must(pca.Fit(rowsOf(factorRows(6, 529, 753, 60))))(b)
	for b.Loop() {
		Must(Sparse(b.Context(), d, 150, 0.1))(b)
	}
}
