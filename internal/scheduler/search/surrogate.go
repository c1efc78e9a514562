package search

import (
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search/gp"
)

// surrogate stands in for training within a region: it has a model of each metric and each constraint.
// Those whose values are all the same have none, as they favour no point.
type surrogate struct {
	region      region
	observed    []Observation
	metrics     []*gp.Model
	constraints []*gp.Model
	// points has the observed and pending points that count as feasible, and means what the metrics' models make of them.
	// Under noise those are better guides than the losses, of which the best are partly luck.
	points []Point
	means  [][]float64
	// incumbent is the best of the observed points. It is nil if there are several metrics, or no point is feasible.
	incumbent Point
	believed  int // how many pending points the models know
}

func newSurrogate(r region, observed []Observation) *surrogate {
	s := &surrogate{region: r, observed: observed}
	x := r.featuresOf(observed)
	metrics, constraints := outcomes(observed)
	for metric := range metrics {
		d := gp.Data{X: x, Unordered: r.unordered, Noise: make([]float64, len(x)), Zoom: metrics == 1}
		for i, o := range observed {
			d.Y = append(d.Y, o.metricLoss(metric))
			if metric == 0 && o.succeeded() && o.Noise > 0 {
				d.Noise[i] = o.Noise
			}
		}
		s.metrics = appendModel(s.metrics, d)
	}
	for constraint := range constraints {
		d := gp.Data{X: x, Unordered: r.unordered, Noise: make([]float64, len(x))}
		for _, o := range observed {
			d.Y = append(d.Y, entryOrWorst(o.Excess, constraint))
		}
		s.constraints = appendModel(s.constraints, d)
	}
	for i, o := range observed {
		if o.feasible() {
			s.addFeasible(o.Point, x[i])
		}
	}
	if len(s.metrics) == 1 && len(s.points) > 0 {
		s.incumbent = s.points[s.front()[0]]
	}
	return s
}

func appendModel(models []*gp.Model, d gp.Data) []*gp.Model {
	for i, y := range d.Y {
		d.Y[i] = max(y, -math.MaxFloat64)
	}
	if slices.Min(d.Y) == slices.Max(d.Y) {
		return models
	}
	return append(models, gp.Fit(d))
}

func (s *surrogate) addFeasible(p Point, x []float64) {
	var means []float64
	for _, m := range s.metrics {
		means = append(means, m.Mean(x))
	}
	s.points = append(s.points, p)
	s.means = append(s.means, means)
}

// believe takes the pending points to turn out as predicted, so that the next proposal goes elsewhere.
// The list may only grow between calls.
func (s *surrogate) believe(pending []Point) {
	for _, p := range pending[s.believed:] {
		x := s.region.features(p)
		for _, m := range slices.Concat(s.metrics, s.constraints) {
			m.Believe(x)
		}
		exceeded := slices.ContainsFunc(s.constraints, func(m *gp.Model) bool { return m.Mean(x) > m.Warp(0) })
		if !exceeded && len(s.points) > 0 { // the first feasible point must be a real one
			s.addFeasible(p, x)
		}
	}
	s.believed = len(pending)
}

// front returns the indices of the best points, which for one metric is the incumbent. A large front is thinned out,
// since the cost of its hypervolume grows steeply with the metrics.
func (s *surrogate) front() []int {
	var all []int
	for i, best := range Front(s.means) {
		if best {
			all = append(all, i)
		}
	}
	metrics := len(s.metrics)
	most := max(512>>metrics, 8)
	return elementsAt(all, spreadOut(elementsAt(s.means, all), make([]bool, metrics), 1, most))
}

// informative reports whether the acquisition tells any points apart.
func (s *surrogate) informative() bool {
	if len(s.points) == 0 {
		return len(s.constraints) > 0
	}
	return len(s.metrics) > 0
}
