// Package explain attributes a network's decisions to its features, and measures
// how good the attributions are.
//
// Rows are float32 values as the first layer sees them, which means standardised,
// one row after another. Everything runs on one core, and the same inputs give the same results.
package explain

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Explainer attributes what a network does on some rows to their features.
// SHAP, Saliency and Permutation are the three.
type Explainer interface {
	// Explain only reads its arguments, and is safe for concurrent use. It
	// returns the context's error soon after a cancellation; any other error
	// is about the arguments, and permanent. Only Permutation needs labels, or targets.
	Explain(ctx context.Context, n mlp.Network, rows mlp.Samples) (*Attribution, error)
	// Cost estimates what Explain takes for a number of rows.
	Cost(s Shape, rows int) Cost
}

// Attribution is what an Explainer found.
type Attribution struct {
	// Local is indexed by row, class and feature. Permutation leaves it nil.
	Local [][][]float64
	// Global is each feature's importance, by class and feature: the mean
	// magnitude of the local values, where there are any.
	Global [][]float64
	// Overall is each feature's importance over all classes: the mean of
	// Global, where there are local values.
	Overall []float64
	// Base is the background's mean logit by class, and nil but for SHAP.
	Base []float64
}

func grid(rows, columns int) [][]float64 {
	cells := make([]float64, rows*columns)
	g := make([][]float64, rows)
	for i := range g {
		g[i] = cells[i*columns:][:columns:columns]
	}
	return g
}

func newAttribution(rows, classes, features int) *Attribution {
	a := &Attribution{Global: grid(classes, features), Overall: make([]float64, features)}
	for range rows {
		a.Local = append(a.Local, grid(classes, features))
	}
	return a
}

var errOverflow = errors.New("the network's output is not finite on these rows; check that they are standardised as in training")

// summarise fills Global and Overall from Local.
func (a *Attribution) summarise() (*Attribution, error) {
	for _, row := range a.Local {
		for class, values := range row {
			for j, v := range values {
				a.Global[class][j] += math.Abs(v) / float64(len(a.Local))
			}
		}
	}
	for _, values := range a.Global {
		for j, v := range values {
			if !finite(v) {
				return nil, errOverflow
			}
			a.Overall[j] += v / float64(len(a.Global))
		}
	}
	return a, nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func classesOf(n mlp.Network) int { return n[len(n)-1].Out }

// checkRows counts the rows of x, or says why the network cannot be explained on them.
func checkRows(n mlp.Network, what string, x []float32) (int, error) {
	if _, err := n.Logits(nil); err != nil {
		return 0, err
	}
	if !n.Finite() {
		return 0, errors.New("the network has weights that are not finite; train it again with a lower learning rate")
	}
	p := n[0].In
	if len(x) == 0 || len(x)%p != 0 {
		return 0, fmt.Errorf("%s: got %d values; give one or more whole rows of %d features", what, len(x), p)
	}
	for at, v := range x {
		if !finite(float64(v)) {
			return 0, fmt.Errorf("%s: row %d, feature %d is %v; fill and standardise the rows first", what, at/p, at%p, v)
		}
	}
	return len(x) / p, nil
}

func checkLabelled(n mlp.Network, rows mlp.Samples) error {
	count, err := checkRows(n, "rows", rows.X)
	if err != nil {
		return err
	}
	if rows.Targets != nil && classesOf(n) != 1 {
		return fmt.Errorf("a regression is explained for one output, and this network has %d", classesOf(n))
	}
	if rows.Targets == nil && len(rows.Labels) != count {
		return fmt.Errorf("%d rows have %d labels; give one for each", count, len(rows.Labels))
	}
	return n.Check(mlp.Options{BatchSize: 1}, rows)
}

// columnMeans averages rows of the given width.
func columnMeans(x []float32, width int) []float64 {
	means := make([]float64, width)
	for at, v := range x {
		means[at%width] += float64(v)
	}
	for j := range means {
		means[j] /= float64(len(x) / width)
	}
	return means
}
