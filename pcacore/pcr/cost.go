package pcr

import "math"

// Cost is a rough estimate for one core with vector kernels.
type Cost struct{ Seconds, Bytes float64 }

// Rates in multiply-adds, or in cells, a second.
const (
	productRate = 10e9
	cellRate    = 1e8
)

// DrawCost estimates a draw and its fits of up to k components. Give Direct for
// k if Count or Spectrum is called, and a dim of 0 for isotropic data.
func DrawCost(features, dim int, sizes Sizes, k int) Cost {
	m := float64(features)
	d := float64(max(dim, 1))
	side := min(float64(sizes.Train), m)
	if sizes.Pretrain > 0 {
		rows := min(float64(sizes.Pretrain), m)
		// How far down the band the components reach, with room for the blocks tried before.
		reach := 4*math.Cbrt(rows*float64(k)*float64(k)) + 8*math.Cbrt(rows*d*d)
		side = max(side, min(rows, max(reach, firstBlock)))
	}
	cells := min(side+d, m) * (side + float64(sizes.Train) + float64(sizes.Test))
	return Cost{Seconds: 5*side*side*side/productRate + 2*cells/cellRate, Bytes: 48*side*side + 24*cells + 8*d*min(float64(sizes.Pretrain), m)}
}

// TableCost estimates FitTable. The memory is beyond that of the table.
func TableCost(train, test, columns int) Cost {
	n := float64(train)
	t := float64(test)
	m := float64(columns)
	side := min(n, m)
	return Cost{
		Seconds: (side*(n*m/2+t*m+t*side)+3*side*side*side)/productRate + (n+t)*m/cellRate,
		Bytes:   8 * (4*side*side + 2*t*side + (n+t)*min(m, blockColumns) + m),
	}
}

// KernelCost estimates FitKernel, beyond the table. Draw.Kernel also holds 8 bytes for each cell.
func KernelCost(train, test, columns, landmarks int) Cost {
	rows := float64(train + test)
	m := float64(columns)
	side := float64(min(landmarks, train))
	return Cost{
		Seconds: (rows*side*(m+2*side)+6*side*side*side)/productRate + rows*(3*m+2*side)/cellRate,
		Bytes:   8 * (6*side*side + 2*(float64(test)+kernelRows)*side + (side+kernelRows)*min(m, blockColumns) + 7*m),
	}
}
