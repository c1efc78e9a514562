package search

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// narrowest is the least width of a kernel, as a share of its range. Narrower ones stall short of the optimum.
const narrowest = 0.03

// parzen is a density over a space, with each range mapped to [0, 1]: a mixture of a uniform prior and a kernel for each point.
type parzen struct {
	space   Space
	weights []float64  // they sum to 1
	kernels [][]kernel // by component, then dimension
}

// kernel is a component's factor in one dimension: a normal density cut to [0, 1], or for unordered choices the centre
// itself, except for a share `width` that is spread evenly. The zero value is uniform; it stands in where a dimension did not apply.
type kernel struct {
	centre, width float64
	logScale      float64
}

func unordered(d Dimension) bool { return d.Choices > 0 && !d.Ordered }

func fit(s Space, points []Point, weights []float64) parzen {
	prior := 1.0
	if len(points) > 0 {
		prior = floats.Sum(weights) / float64(len(points))
	}
	z := parzen{s, append(slices.Clone(weights), prior), make([][]kernel, len(points)+1)}
	floats.Scale(1/floats.Sum(z.weights), z.weights)
	for k := range z.kernels {
		z.kernels[k] = make([]kernel, len(s))
	}
	for i, d := range s {
		var centres []float64
		for _, p := range points {
			if !math.IsNaN(p[i]) {
				centres = append(centres, d.unit(p[i]))
			}
		}
		slices.Sort(centres)
		for k, p := range points {
			if !math.IsNaN(p[i]) {
				z.kernels[k][i] = newKernel(d, p[i], centres)
			}
		}
	}
	return z
}

// newKernel is as wide as the larger gap to its neighbours among the sorted centres, so the search narrows where points gather.
func newKernel(d Dimension, v float64, centres []float64) kernel {
	n := float64(len(centres))
	u := d.unit(v)
	if unordered(d) {
		return kernel{centre: u, width: float64(d.Choices) / (n + float64(d.Choices))}
	}
	width := max(narrowest, math.Pow(n+1, -1.5)) // a few points say little, however close
	at, _ := slices.BinarySearch(centres, u)
	width = max(width, u-centres[max(at-1, 0)], centres[min(at+1, len(centres)-1)]-u)
	if d.whole() { // or the neighbouring values would be out of reach
		width = max(width, (d.unit(v+0.5)-d.unit(v-0.5))/2)
	}
	mass := (math.Erf(u/width/math.Sqrt2) + math.Erf((1-u)/width/math.Sqrt2)) / 2
	return kernel{u, width, -math.Log(mass * width * math.Sqrt(2*math.Pi))}
}

func (k kernel) draw(d Dimension, r *rand.Rand) float64 {
	switch {
	case k.width == 0, unordered(d) && r.Float64() < k.width:
		return r.Float64()
	case unordered(d):
		return k.centre
	}
	lo := math.Erf(-k.centre / k.width / math.Sqrt2)
	hi := math.Erf((1 - k.centre) / k.width / math.Sqrt2)
	return min(max(k.centre+k.width*math.Sqrt2*math.Erfinv(lo+(hi-lo)*r.Float64()), 0), 1)
}

func (k kernel) logDensity(d Dimension, u float64) float64 {
	switch {
	case k.width == 0:
		return 0
	case unordered(d) && u == k.centre:
		return math.Log(k.width + (1-k.width)*float64(d.Choices))
	case unordered(d):
		return math.Log(k.width)
	}
	z := (u - k.centre) / k.width
	return k.logScale - z*z/2
}

func (z parzen) draw(r *rand.Rand) Point {
	k := 0
	for left := r.Float64(); k < len(z.weights)-1 && left >= z.weights[k]; k++ {
		left -= z.weights[k]
	}
	return z.space.point(func(i int) float64 { return z.space[i].value(z.kernels[k][i].draw(z.space[i], r)) })
}

func (z parzen) logDensity(p Point) float64 {
	terms := make([]float64, len(z.weights))
	for k, w := range z.weights {
		terms[k] = math.Log(w)
	}
	for i, d := range z.space {
		if math.IsNaN(p[i]) {
			continue
		}
		u := d.unit(p[i])
		for k := range terms {
			terms[k] += z.kernels[k][i].logDensity(d, u)
		}
	}
	return floats.LogSumExp(terms)
}
