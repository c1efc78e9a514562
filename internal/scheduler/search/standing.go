package search

import (
	"math"
	"slices"
)

// violation is how far the constraints are exceeded in all.
func (o Observation) violation() float64 {
	sum := 0.0
	for _, excess := range o.Excess {
		sum += max(nanAsWorst(excess), 0)
	}
	return sum
}

// succeeded reports whether the point is neither pending nor failed.
func (o Observation) succeeded() bool { return o.Loss < math.Inf(1) }

func (o Observation) feasible() bool { return o.succeeded() && o.violation() == 0 }

// outcomes counts the metrics and the constraints of a history.
func outcomes(history []Observation) (metrics, constraints int) {
	metrics = 1
	for _, o := range history {
		metrics = max(metrics, 1+len(o.Others))
		constraints = max(constraints, len(o.Excess))
	}
	return metrics, constraints
}

// metricLoss is the loss on a metric, of which 0 is the first. It is +Inf if that is missing.
func (o Observation) metricLoss(metric int) float64 {
	if metric == 0 {
		return o.Loss
	}
	return entryOrWorst(o.Others, metric-1)
}

func entryOrWorst(values []float64, i int) float64 {
	if i >= len(values) {
		return math.Inf(1)
	}
	return nanAsWorst(values[i])
}

// byStanding returns the history with one loss that stands for all metrics and constraints; only its order has a meaning.
// Feasible points come first, front by front, and within a front those with the most room around them.
// The infeasible follow by their violation. Pending and failed points stay so, and a plain history stays as it is.
func byStanding(history []Observation) []Observation {
	metrics, constraints := outcomes(history)
	if metrics == 1 && constraints == 0 {
		return history
	}
	var feasible []int
	var losses [][]float64
	var violations []float64
	for i, o := range history {
		if !o.feasible() {
			violations = append(violations, o.violation())
			continue
		}
		row := make([]float64, metrics)
		for metric := range row {
			row[metric] = o.metricLoss(metric)
		}
		feasible = append(feasible, i)
		losses = append(losses, row)
	}
	slices.Sort(violations)
	ranked := slices.Clone(history)
	for i, o := range history {
		if o.succeeded() {
			place, _ := slices.BinarySearch(violations, o.violation())
			ranked[i].Loss = float64(len(feasible) + place)
		}
	}
	for row, standing := range standings(losses) {
		ranked[feasible[row]].Loss = standing
	}
	return ranked
}

// standings is each row's depth, plus up to a half for being crowded.
func standings(losses [][]float64) []float64 {
	members := make([][]int, len(losses))
	for row, depth := range depths(losses) {
		members[depth] = append(members[depth], row)
	}
	standing := make([]float64, len(losses))
	for depth, rows := range members {
		if len(rows) == 0 {
			break
		}
		for i, room := range crowding(elementsAt(losses, rows)) {
			standing[rows[i]] = float64(depth) + 1/(2+room)
		}
	}
	return standing
}

func elementsAt[T any](all []T, indices []int) []T {
	some := make([]T, len(indices))
	for i, index := range indices {
		some[i] = all[index]
	}
	return some
}
