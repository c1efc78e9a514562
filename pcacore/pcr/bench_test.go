//go:build !race

package pcr

import (
	"fmt"
	"math"
	"testing"

	. "github.com/pcsweep/pcsweep/internal/testenv"
)

func reportCost(b *testing.B, c Cost) {
	b.ReportAllocs()
	b.ReportMetric(c.Seconds, "estimated-s")
	b.ReportMetric(c.Bytes, "estimated-B")
}

// BenchmarkIsotropicStudy has 15 values of γ from 0.3 to 20, three k, both baselines and ten seeds.
func BenchmarkIsotropicStudy(b *testing.B) {
	sizes := Sizes{400, 2000, 0}
	var seconds float64
	for b.Loop() {
		seconds = 0
		for step := range 15 {
			m := int(math.Round(120 * math.Pow(20/0.3, float64(step)/14)))
			model := Must(Isotropic{m, 1, 1}.Model())(b)
			for seed := range uint64(10) {
				d := Must(model.Draw(sizes, seed))(b)
				for _, k := range []int{25, 50, 100, Direct, Zero} {
					Must(d.Fit(k))(b)
				}
				seconds += DrawCost(m, 0, sizes, Direct).Seconds
			}
		}
	}
	b.ReportMetric(seconds, "estimated-s")
}

func BenchmarkPretraining(b *testing.B) {
	for _, c := range [][3]int{{800, 1600, 20}, {12000, 8000, 20}, {12000, 8000, 40}, {12000, 40000, 100}} {
		b.Run(fmt.Sprintf("features=%d/rows=%d/k=%d", c[0], c[1], c[2]), func(b *testing.B) {
			model, sizes := Must(Latent{Features: c[0], Dim: 20, Alpha: 0.25, SNR: 1}.Model())(b), Sizes{400, 2000, c[1]}
			for b.Loop() {
				Must(Must(model.Draw(sizes, 1))(b).Fit(c[2]))(b)
			}
			reportCost(b, DrawCost(c[0], 20, sizes, c[2]))
		})
	}
}

// BenchmarkWideTable hashes its cells into 0, 1 and 2, and so holds no table.
func BenchmarkWideTable(b *testing.B) {
	const n, train, m = 504, 352, 1_100_000
	table := Table{normals(nil, n, 1, stream(1, 0)), func(row int, columns []int, dst []float64) {
		for j, column := range columns {
			h := uint64(row*m+column) * 0x9e3779b97f4a7c15
			dst[j] = float64(((h ^ h>>32) * 0xbf58476d1ce4e5b9 >> 32) % 3)
		}
	}}
	rows := DrawColumns(n, n, 0)
	s := Split{rows[:train], rows[train:], DrawColumns(m, m, 0)}
	for b.Loop() {
		Must(FitTable(b.Context(), table, s))(b)
	}
	reportCost(b, TableCost(train, n-train, m))
}
