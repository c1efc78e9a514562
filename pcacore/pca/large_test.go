package pca_test

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/internal/kernel"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// pixels are whole numbers, and so the same on every processor.
func pixels(n, p int) pca.Rows {
	return pca.Rows{N: n, P: p, Read: func(i int, dst []float64) {
		var rng rand.PCG
		rng.Seed(uint64(i), 1)
		for j := range dst {
			dst[j] = float64(rng.Uint64() % uint64(1+j%200))
		}
	}}
}

// Workers with different processors share decompositions. The digest is that of
// AVX2; a change to the order of any sum changes it, for every family alike.
func TestVectorKernelsGiveTheSameBits(t *testing.T) {
	if len(kernel.Families()) == 1 {
		t.Skip("this processor has no vector kernel")
	}
	hash := sha256.New()
	for _, x := range []pca.Rows{pixels(300, 110), pixels(50, 130)} {
		d := testenv.Must(pca.Fit(x))(t)
		w := d.Components(70)
		for _, values := range [][]float64{
			d.Values, d.Vectors, w.RawMatrix().Data, d.Whitener(1e-5).Apply(w).RawMatrix().Data, {d.Share(9), d.VarianceAlong(w)},
		} {
			testenv.Check(t, binary.Write(hash, binary.LittleEndian, values))
		}
	}
	if got, want := hex.EncodeToString(hash.Sum(nil)[:8]), "88336d9fec564a75"; got != want {
		t.Errorf("the digest on %s is %s, want %s", kernel.Best.Name, got, want)
	}
}

func TestTallDataIsNotCopied(t *testing.T) {
	x := pixels(40000, 64)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	testenv.Must(pca.Fit(x))(t)
	runtime.ReadMemStats(&after)
	if used, whole := after.TotalAlloc-before.TotalAlloc, uint64(8*x.N*x.P); used > whole/4 {
		t.Errorf("allocated %d bytes for data of %d", used, whole)
	}
}

func TestVeryWideDataKeepsItsVariance(t *testing.T) {
	x := pixels(12, 2500)
	d := testenv.Must(pca.Fit(x))(t)
	centred := mat.NewDense(x.N, x.P, nil)
	x.Blocks(x.N, func(_ int, all *mat.Dense) {
		centred.Apply(func(_, j int, v float64) float64 { return v - mat.Sum(all.ColView(j))/float64(x.N) }, all)
	})
	got := pca.ProjectedCovariance(pca.RowsOf(centred), d.Components(d.Rank()))
	if !mat.EqualApprox(got, mat.NewDiagDense(x.N-1, d.Values), 1e-7) {
		t.Error("components do not diagonalise the covariance")
	}
}

func TestMeanAngleMatchesSingularValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r, seed := rapid.IntRange(1, 30).Draw(t, "r"), rapid.Uint64().Draw(t, "seed")
		p := 2*r + rapid.IntRange(5, 20).Draw(t, "spare")
		a, b := gaussian(r, p, seed), gaussian(r, p, seed+1)
		var svd mat.SVD
		var basisA, basisB, overlap mat.Dense
		svd.Factorize(a, mat.SVDThin)
		svd.VTo(&basisA)
		svd.Factorize(b, mat.SVDThin)
		svd.VTo(&basisB)
		overlap.Mul(basisA.T(), &basisB)
		svd.Factorize(&overlap, mat.SVDNone)
		var want float64
		for _, cosine := range svd.Values(nil) {
			want += math.Acos(cosine) * 180 / math.Pi / float64(r)
		}
		if got := pca.MeanAngle(a, b); !(math.Abs(got-want) < 1e-6) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}
