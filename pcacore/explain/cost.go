package explain

import "cmp"

// Shape is what the cost of explaining a network depends on. It can be guessed before training.
type Shape struct {
	Features, Classes int
	// Width is the number of outputs of the first layer, and of each hidden layer after it.
	Width, HiddenLayers int
	// Background counts SHAP's background rows. 0 means those that the explainer holds.
	Background int
}

// Cost is a rough estimate for one core with vector kernels: the time, and the
// memory beyond that of the network and the rows.
type Cost struct{ Seconds, Bytes float64 }

// Rates in multiply-adds, or in cells, a second.
const (
	narrowRate = 30e9
	wideRate   = 10e9
	cellRate   = 5e8
)

// weights counts those of the first layer and of all later ones.
func (s Shape) weights() (first, upper float64) {
	r := float64(padded(s.Width))
	return float64(s.Features) * r, r * (r*float64(s.HiddenLayers) + float64(padded(s.Classes)))
}

// Cost assumes that every feature varies. For Indirect, add that of a shape whose Features is its Width.
func (s SHAP) Cost(shape Shape, rows int) Cost {
	background := max(cmp.Or(shape.Background, len(s.Background)/max(shape.Features, 1)), 1)
	count := min(s.pairs(), allPairs(shape.Features))
	n := float64(rows)
	b := float64(background)
	pairs := float64(count)
	p := float64(shape.Features)
	r := float64(shape.Width)
	classes := float64(shape.Classes)
	first, upper := shape.weights()
	side := min(p, pairs)
	chunk := min(n, chunkRows)
	fronts := n + b*float64((rows+chunkRows-1)/chunkRows)
	held := max(side*p, blockPairs*p) // of the design
	c := Cost{
		Seconds: pairs*(fronts*first+2*n*b*upper)/narrowRate + pairs*fronts*(p+r)/cellRate +
			(side*pairs*p/2+2*side*side*side+3*n*classes*pairs*p)/wideRate,
		Bytes: 40*(first+upper) + 16*(b+chunk)*(p+r*float64(shape.HiddenLayers+4)) + pairs*(p/4+96) +
			8*(held+5*side*side+(n+4*chunk)*classes*p),
	}
	if isThin(shape.Features, count) {
		points := pathPoints(background)
		c.Seconds += Saliency{}.Cost(shape, rows*points).Seconds
		c.Bytes += 32 * float64(points) * p
	}
	return c
}

// Cost is that of a backward pass for each row and class.
func (Saliency) Cost(shape Shape, rows int) Cost {
	first, upper := shape.weights()
	n := float64(rows)
	p := float64(shape.Features)
	classes := float64(shape.Classes)
	cells := p + float64(shape.Width*(shape.HiddenLayers+1))
	return Cost{Seconds: n * (classes + 1) * ((first+upper)/wideRate + 3*cells/cellRate), Bytes: 24*(first+upper) + 8*n*classes*p + 32*chunkRows*cells}
}

// Cost is that of a pass above the first layer for each row, feature and repeat.
func (e Permutation) Cost(shape Shape, rows int) Cost {
	first, upper := shape.weights()
	p := float64(shape.Features)
	classes := float64(shape.Classes)
	passes := float64(rows) * float64(cmp.Or(e.Repeats, DefaultRepeats)) * p
	return Cost{Seconds: passes * (upper/narrowRate + (classes+4)/cellRate), Bytes: 40*(first+upper) + 8*p*(classes+chunkRows) + 16*float64(rows)}
}
