package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"
)

// sample has n random inputs of two ranges and a label, with their exact values.
func sample(r *rand.Rand, n int, f func(x []float64) float64) Data {
	d := Data{Unordered: []bool{false, false, true}, Noise: make([]float64, n), Zoom: true}
	for range n {
		x := []float64{r.Float64(), r.Float64(), float64(r.IntN(3))}
		d.X = append(d.X, x)
		d.Y = append(d.Y, f(x))
	}
	return d
}

// wave ignores the second feature.
func wave(x []float64) float64 { return math.Sin(6*x[0]) + []float64{0, 1, -0.5}[int(x[2])] }

func drawRandom(t *rapid.T) *rand.Rand {
	return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
}

func eachSeed(test func(r *rand.Rand)) {
	for seed := range uint64(10) {
		test(rand.New(rand.NewPCG(seed, 0)))
	}
}

func TestCholeskyEqualsGonum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 12).Draw(t, "n")
		d := sample(drawRandom(t), n, wave)
		inputs := NewInputs(d.X, d.Unordered)
		c := mat.NewSymDense(n, nil)
		var ours cholesky
		for i, row := range triangle(n) {
			inputs.Distances(row, d.X[i], []float64{4, 2, 1})
			for j, squared := range row {
				row[j], _ = matern(squared)
			}
			row[i] += 0.01
			for j, v := range row {
				c.SetSym(i, j, v)
			}
			ours = ours.grow(row)
		}
		var theirs mat.Cholesky
		var want mat.SymDense
		if !theirs.Factorize(c) || theirs.InverseTo(&want) != nil {
			t.Fatal("the correlations are not positive definite")
		}
		if got := ours.logDeterminant(); math.Abs(got-theirs.LogDet()) > 1e-9 {
			t.Fatalf("the log determinant is %v, want %v", got, theirs.LogDet())
		}
		inverse := triangle(n)
		ours.invert(inverse, triangle(n))
		for i, row := range inverse {
			for j, got := range row {
				if math.Abs(got-want.At(i, j)) > 1e-9 {
					t.Fatalf("entry %d, %d of the inverse is %v, want %v", i, j, got, want.At(i, j))
				}
			}
		}
	})
}

func TestGradientEqualsFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		d := sample(r, 15, wave)
		for i := range rapid.IntRange(0, 15).Draw(t, "noisy") {
			d.Noise[i] = r.Float64()
		}
		y := rapid.SampledFrom(candidates(d)).Draw(t, "targets")
		logs := rapid.SliceOfN(rapid.Float64Range(-3, 1), 5, 5).Draw(t, "logs")
		l := newLikelihood(d)
		shifted := func(i int, by float64) float64 {
			moved := slices.Clone(logs)
			moved[i] += by
			l.set(moved)
			return l.solve(y).logLikelihood
		}
		l.set(logs)
		for i, got := range l.gradient(y, l.solve(y)) {
			const h = 1e-5
			if want := (shifted(i, h) - shifted(i, -h)) / (2 * h); math.Abs(got-want) > 1e-6 {
				t.Fatalf("derivative %d is %v, want %v", i, got, want)
			}
		}
	})
}

func TestASmoothFunctionIsLearned(t *testing.T) {
	eachSeed(func(r *rand.Rand) {
		m := Fit(sample(r, 60, wave))
		if m.Weights[1] > m.Weights[0]/100 {
			t.Errorf("the weights are %v, though the second feature has no effect", m.Weights)
		}
		unseen := sample(r, 100, wave)
		span := m.Warp(2) - m.Warp(-1.5)
		var far, surprising int
		for i, x := range unseen.X {
			p := m.Predict(x)
			miss := math.Abs(p.Mean - m.Warp(unseen.Y[i]))
			if miss > span/50 {
				far++
			}
			if miss > 3*p.Deviation {
				surprising++
			}
		}
		if far > 5 || surprising > 5 {
			t.Errorf("of 100 predictions, %d are far off, and %d by more than three deviations", far, surprising)
		}
	})
}

func TestUnknownNoiseIsAveragedOut(t *testing.T) {
	eachSeed(func(r *rand.Rand) {
		d := sample(r, 100, func(x []float64) float64 { return wave(x) + 0.3*r.NormFloat64() })
		m := Fit(d)
		var fitted, observed float64
		for i, x := range d.X {
			truth := m.Warp(wave(x))
			fitted += math.Pow(m.Mean(x)-truth, 2)
			observed += math.Pow(m.Warp(d.Y[i])-truth, 2)
		}
		if fitted > observed/2 {
			t.Errorf("the squared error is %v, and that of the observations %v", fitted, observed)
		}
	})
}

func TestKnownNoiseLeavesDoubt(t *testing.T) {
	eachSeed(func(r *rand.Rand) {
		d := sample(r, 20, wave)
		doubt := func() float64 { // as a share of the range of the values
			m := Fit(d)
			return m.Predict(d.X[0]).Deviation / m.Warp(slices.Max(d.Y))
		}
		exact := doubt()
		d.Noise = slices.Repeat([]float64{0.5}, len(d.Y))
		if noisy := doubt(); noisy < 3*exact {
			t.Errorf("the deviation at an observed input is %v, and %v without noise", noisy, exact)
		}
	})
}

func TestBelievingMovesNoMeanAndRemovesDoubt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRandom(t)
		m := Fit(sample(r, 8, wave))
		x := sample(r, 2, wave).X
		before := m.Predict(x[1])
		m.Believe(x[0])
		if after := m.Predict(x[1]); after.Mean != before.Mean || after.Deviation > before.Deviation*(1+1e-9) {
			t.Fatalf("elsewhere, %+v became %+v", before, after)
		}
		if left := m.Predict(x[0]).Deviation / math.Sqrt(m.variance); left > 1e-4 {
			t.Fatalf("%v of the prior's deviation is left", left)
		}
	})
}
