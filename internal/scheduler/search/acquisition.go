package search

import (
	"math/rand/v2"
	"slices"

	"github.com/pcsweep/pcsweep/internal/scheduler/search/gp"
)

// A proposal evaluates the acquisition as often as workLimit multiplications allow, within bounds.
const (
	workLimit        = 4e7
	leastEvaluations = 60
	mostEvaluations  = 1000
)

// choose returns the free point that is most worth trying, or nil if it finds none. For a single metric, an
// improvement counts only beyond a margin, which is a share of the way from a typical point to the best.
func (s *surrogate) choose(margin float64, r *rand.Rand, t taken) Point {
	front := s.front()
	leaders := elementsAt(s.points, front)
	if len(leaders) == 0 {
		leaders = []Point{s.observed[0].Point}
	}
	score := s.acquisition(elementsAt(s.means, front), margin)
	return climber{s.region, score, t, r}.maximize(leaders, s.evaluations())
}

// evaluations is lower where many models, dimensions or pending points make each dearer.
func (s *surrogate) evaluations() int {
	models := len(s.metrics) + len(s.constraints)
	points := len(s.observed) + s.believed
	kernel := 200 + 10*len(s.region.dimensions)
	work := models * points * (points + kernel)
	return min(max(workLimit/work, leastEvaluations), mostEvaluations)
}

// acquisition returns how much a point is worth trying: the logarithm of its expected improvement on the front,
// times its probability of being feasible.
func (s *surrogate) acquisition(front [][]float64, margin float64) func(Point) float64 {
	logImprovement := s.logImprovement(front, margin)
	return func(p Point) float64 {
		x := s.region.features(p)
		score := logImprovement(x)
		for _, m := range s.constraints {
			score += m.Predict(x).LogBelow(m.Warp(0))
		}
		return score
	}
}

func (s *surrogate) logImprovement(front [][]float64, margin float64) func(x []float64) float64 {
	if len(front) == 0 { // any feasible point would do
		return func([]float64) float64 { return 0 }
	}
	if len(s.metrics) == 1 {
		best := front[0][0]
		target := best - margin*(s.typical(0)-best)
		return func(x []float64) float64 { return s.metrics[0].Predict(x).LogImprovement(target) }
	}
	volume := gp.NewHypervolume(s.metrics, front, s.reference(front))
	predictions := make([]gp.Normal, len(s.metrics))
	return func(x []float64) float64 {
		for metric, m := range s.metrics {
			predictions[metric] = m.Predict(x)
		}
		return volume.LogImprovement(predictions)
	}
}

// typical is a metric's median over the feasible points.
func (s *surrogate) typical(metric int) float64 {
	return UpperMedian(metricColumn(s.means, metric))
}

// reference is the corner that bounds the hypervolume: a little worse than all of the front, and than a typical point.
func (s *surrogate) reference(front [][]float64) []float64 {
	var corner []float64
	for metric := range s.metrics {
		values := metricColumn(front, metric)
		worst := max(slices.Max(values), s.typical(metric))
		corner = append(corner, worst+max(0.1*(worst-slices.Min(values)), 1e-3))
	}
	return corner
}

func metricColumn(rows [][]float64, metric int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[metric]
	}
	return values
}
