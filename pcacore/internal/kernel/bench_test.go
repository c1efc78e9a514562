package kernel

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/pcsweep/pcsweep/internal/clock"
)

// report runs work, which returns its count of operations, and reports their rate in processor time.
func report(b *testing.B, work func() int) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	operations, began := 0, clock.Now()
	for b.Loop() {
		operations += work()
	}
	b.ReportMetric(float64(operations)/float64(clock.Now()-began), "GFLOP/s")
}

func BenchmarkPeak(b *testing.B) {
	for _, f := range Families() {
		b.Run(f.Name, func(b *testing.B) { report(b, func() int { return f.Peak(1 << 16) }) })
	}
}

func BenchmarkPanel(b *testing.B) {
	for _, f := range Families() {
		for _, width := range widthsOf(f) {
			for _, k := range []int{24, 192} {
				b.Run(fmt.Sprintf("%s/width=%d/k=%d", f.Name, width, k), func(b *testing.B) {
					rng := rand.New(rand.NewPCG(1, 1))
					p := Product[float32]{
						M: 64, K: k, Width: width, A: normals[float32](rng, 64*k), ARow: k, AStep: 1,
						B: normals[float32](rng, k*width), BStep: width, C: make([]float32, 64*width), CRow: width,
					}
					report(b, func() int { f.Mul32(p); return 2 * p.M * width * k })
				})
			}
		}
	}
}
