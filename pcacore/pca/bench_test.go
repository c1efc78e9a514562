package pca_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
	"unsafe"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/testenv"
	"github.com/pcsweep/pcsweep/pcacore/conditioning"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// bench/pca.py passes the real data sets through these.
var (
	matrixFile    = flag.String("matrix", "", "a file of raw float64 rows for BenchmarkFit, in place of random ones")
	matrixColumns = flag.Int("columns", 753, "the length of those rows")
)

func gaussian(rows, columns int, seed uint64) *mat.Dense {
	x, rng := mat.NewDense(rows, columns, nil), rand.New(rand.NewPCG(seed, 0))
	x.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, x)
	return x
}

// timed reports processor time, which other work on the machine disturbs less.
func timed(b *testing.B, work func()) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	began := clock.Now()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(clock.Now()-began)/1e6/float64(b.N), "cpu-ms/op")
}

func BenchmarkFit(b *testing.B) {
	x := gaussian(529, *matrixColumns, 1)
	if *matrixFile != "" {
		raw := testenv.Must(os.ReadFile(*matrixFile))(b)
		cells := unsafe.Slice((*float64)(unsafe.Pointer(&raw[0])), len(raw)/8)
		x = mat.NewDense(len(cells) / *matrixColumns, *matrixColumns, cells)
	}
	var d *pca.Decomposition
	timed(b, func() { d = testenv.Must(pca.Fit(pca.RowsOf(x)))(b) })
	b.ReportMetric(float64(d.Rank()), "rank")
	b.ReportMetric(float64(d.Count(0.95)), "r")
}

// BenchmarkTrial times what each trial measures, at the shapes of Heart and Parkinson.
func BenchmarkTrial(b *testing.B) {
	for _, shape := range []struct{ n, p, r int }{{187, 44, 24}, {529, 753, 150}} {
		x := gaussian(shape.n, shape.p, 1)
		d := testenv.Must(pca.Fit(pca.RowsOf(x)))(b)
		first, last, hidden := d.Components(shape.r), gaussian(shape.r, shape.p, 2), gaussian(shape.r, shape.r, 3)
		run := func(name string, work func()) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape.r, shape.p), func(b *testing.B) { timed(b, work) })
		}
		run("MeanAngle", func() { pca.MeanAngle(first, last) })
		run("FirstNorm", func() { conditioning.SpectralNorm(last) })
		run("HiddenNorm", func() { conditioning.SpectralNorm(hidden) })
		run("VarianceAlong", func() { d.VarianceAlong(last) })
		run("Whiten", func() { d.Whitener(1e-5).Apply(x) })
	}
}
