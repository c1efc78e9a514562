package trial

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// BestEpochColumn says which epoch stands for a trial, where that is its best.
const BestEpochColumn = "best_epoch"

// A program's curves are stored as it reported them, and judged when they are read. So a sweep can rank by
// another metric, or by the best epoch, and compute nothing again. In a curve, NaN means that the metric
// was not reported there, and a reported NaN is +Inf.

// Judge makes a program's result diverged only if the metric that ranks was ever not finite.
func (r *Result) Judge(metric string) {
	if !r.Is(OK) && !r.Is(Diverged) || strings.HasPrefix(r.Error, metric+" was ") {
		return
	}
	curve := r.Epochs[metric]
	at := slices.IndexFunc(curve, func(x float64) bool { return math.IsInf(x, 0) })
	if last, _ := r.Number(metric); at < 0 && math.IsNaN(last) { // the first release kept NaN in the curve
		at = len(curve) - 1
	}
	r.Status = OK
	r.Error = ""
	if at >= 0 {
		r.Status = Diverged
		r.Error = fmt.Sprintf("%s was not finite at epoch %v", metric, r.EpochAt(at))
	}
}

// EpochAt returns the epoch of a row of the curves.
func (r *Result) EpochAt(row int) float64 {
	if row < len(r.EpochNumbers) {
		return r.EpochNumbers[row]
	}
	return float64(row + 1)
}

// TakeBest gives every metric its value at the first epoch with the least loss.
func (r *Result) TakeBest(metric string, loss func(float64) float64) {
	curve := r.Epochs[metric]
	best := -1
	for row, x := range curve {
		if !math.IsNaN(x) && !math.IsInf(x, 0) && (best < 0 || loss(x) < loss(curve[best])) {
			best = row
		}
	}
	if best < 0 {
		return
	}
	for name, other := range r.Epochs {
		if row := r.nearest(other, best); row >= 0 {
			r.Values[name] = other[row]
		}
	}
	if r.Epochs[BestEpochColumn] == nil {
		r.Values[BestEpochColumn] = r.EpochAt(best)
	}
}

// nearest returns the row of a curve that goes with another's: that row, or else the
// last of its epoch, or else the last before. It is -1 if the curve starts later.
func (r *Result) nearest(curve []float64, row int) int {
	if row < len(curve) && !math.IsNaN(curve[row]) {
		return row
	}
	found := -1
	for other, x := range curve {
		if !math.IsNaN(x) && r.EpochAt(other) <= r.EpochAt(row) {
			found = other
		}
	}
	return found
}

// LastEpoch returns the number of the last epoch of a metric's curve, rounded up, or 0.
func (r *Result) LastEpoch(metric string) int {
	rows := len(r.Epochs[metric])
	if rows == 0 {
		return 0
	}
	return int(math.Ceil(r.EpochAt(rows - 1)))
}
