package explain

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Top returns the k most important features, or all if there are fewer. The
// first is the most important, and ties go to the lowest.
func Top(importance []float64, k int) []int {
	order := make([]int, len(importance))
	for j := range order {
		order[j] = j
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(importance[b], importance[a]) })
	return order[:min(max(k, 0), len(order))]
}

// Overlap counts the features that are among the top k by both importances.
func Overlap(a, b []float64, k int) int {
	others := Top(b, k)
	return len(slices.DeleteFunc(Top(a, k), func(j int) bool { return !slices.Contains(others, j) }))
}

// Fidelity is the share of the first k features that are among the top k, for
// data in which only those are informative. It is NaN for k = 0.
func Fidelity(importance []float64, k int) float64 {
	top := Top(importance, k)
	return float64(len(slices.DeleteFunc(top, func(j int) bool { return j >= k }))) / float64(len(top))
}

// faithfulSteps is the most features that Faithfulness zeroes.
const faithfulSteps = 5

// Curve is what one class loses as its top features are zeroed.
type Curve struct {
	// Rows counts the class's rows. Without any, Drops is nil and AOPC is NaN.
	Rows int
	// Drops[k−1] is the mean drop in the class's probability with its top k
	// features at 0, for k up to 5 or the number of features.
	Drops []float64
	// AOPC, the area over the perturbation curve, is the mean of Drops.
	AOPC float64
}

// Faithfulness returns each class's curve on its own rows, given importances by class and feature.
// A regression has no class with rows, and so one curve without drops.
func Faithfulness(n mlp.Network, rows mlp.Samples, global [][]float64) ([]Curve, error) {
	if err := checkLabelled(n, rows); err != nil {
		return nil, err
	}
	p := n[0].In
	classes := classesOf(n)
	if len(global) != classes || slices.ContainsFunc(global, func(g []float64) bool { return len(g) != p }) {
		return nil, fmt.Errorf("the importances are not those of %d classes and %d features; give this network's", classes, p)
	}
	curves := make([]Curve, classes)
	for class := range curves {
		var x []float32
		for i, label := range rows.Labels {
			if int(label) == class {
				x = append(x, rows.X[i*p:][:p]...)
			}
		}
		c := &curves[class]
		c.Rows = len(x) / p
		if c.Rows == 0 {
			c.AOPC = math.NaN()
			continue
		}
		before, err := meanProbability(n, x, class)
		if err != nil {
			return nil, err
		}
		top := Top(global[class], faithfulSteps)
		for _, j := range top {
			for i := range c.Rows {
				x[i*p+j] = 0
			}
			after, err := meanProbability(n, x, class)
			if err != nil {
				return nil, err
			}
			c.Drops = append(c.Drops, before-after)
			c.AOPC += (before - after) / float64(len(top))
		}
	}
	return curves, nil
}

func meanProbability(n mlp.Network, x []float32, class int) (float64, error) {
	logits, err := n.Logits(x)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(logits, func(z float32) bool { return !finite(float64(z)) }) {
		return 0, errOverflow
	}
	probabilities, _ := mlp.Softmax(logits, classesOf(n))
	return columnMeans(probabilities, classesOf(n))[class], nil
}

// Stability is the sample variance of each local value across models that explained
// the same rows, averaged over rows, classes and features. Lower is steadier.
func Stability(models ...*Attribution) (float64, error) {
	if len(models) < 2 {
		return 0, fmt.Errorf("stability needs the values of at least two models, and has %d; train more seeds on one split", len(models))
	}
	if err := checkAlike(models...); err != nil {
		return 0, err
	}
	var squares, cells float64
	for i, row := range models[0].Local {
		for class, values := range row {
			for j := range values {
				var mean float64
				for _, m := range models {
					mean += m.Local[i][class][j] / float64(len(models))
				}
				for _, m := range models {
					d := m.Local[i][class][j] - mean
					squares += float64(d * d)
				}
				cells++
			}
		}
	}
	return squares / cells / float64(len(models)-1), nil
}

// Distance is ‖other − direct‖/‖direct‖ over all local values. It is 0 where they
// agree, 1 if other is all zeros, and infinite if only direct is.
func Distance(direct, other *Attribution) (float64, error) {
	if err := checkAlike(direct, other); err != nil {
		return 0, err
	}
	var gap, length float64
	for i, row := range direct.Local {
		for class, values := range row {
			for j, v := range values {
				d := other.Local[i][class][j] - v
				gap += float64(d * d)
				length += float64(v * v)
			}
		}
	}
	if gap == 0 {
		return 0, nil
	}
	return math.Sqrt(gap / length), nil
}

func checkAlike(all ...*Attribution) error {
	sameShape := func(a, b [][]float64) bool {
		return slices.EqualFunc(a, b, func(a, b []float64) bool { return len(a) == len(b) })
	}
	for _, a := range all {
		if a == nil || len(a.Local) == 0 {
			return errors.New("an attribution has no local values to compare; use SHAP or Saliency")
		}
		if !slices.EqualFunc(a.Local, all[0].Local, sameShape) {
			return errors.New("the attributions differ in their rows, classes or features; explain the same rows with each model")
		}
	}
	return nil
}
