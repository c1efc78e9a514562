package explain

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Saliency is the gradient of each logit with respect to the features. At an
// activation's corner it takes the slope below zero, as training does.
type Saliency struct{}

// Explain gives the signed gradients as local values, and their mean magnitudes.
func (Saliency) Explain(ctx context.Context, n mlp.Network, rows mlp.Samples) (*Attribution, error) {
	count, err := checkRows(n, "rows", rows.X)
	if err != nil {
		return nil, err
	}
	p := n[0].In
	slopes := newGradients(n)
	a := newAttribution(count, classesOf(n), p)
	for first := 0; first < count; first += chunkRows {
		size := min(chunkRows, count-first)
		x := mat.NewDense(size, p, nil)
		for at, v := range rows.X[first*p:][:size*p] {
			x.RawMatrix().Data[at] = float64(v)
		}
		err := slopes.each(ctx, x, func(class int, gradient *mat.Dense) {
			for i := range size {
				copy(a.Local[first+i][class], gradient.RawRowView(i))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return a.summarise()
}

// gradients differentiates a network in float64.
type gradients struct {
	network mlp.Network
	weights []*mat.Dense
}

func newGradients(n mlp.Network) gradients {
	g := gradients{network: n}
	for _, l := range n {
		g.weights = append(g.weights, l.Matrix())
	}
	return g
}

// each visits the classes with their logit's gradient at every row of x.
func (g gradients) each(ctx context.Context, x *mat.Dense, visit func(class int, gradient *mat.Dense)) error {
	rows := x.RawMatrix().Rows
	last := len(g.network) - 1
	slopes := make([][]float64, last)
	for i, l := range g.network[:last] {
		x = linalg.Mul(x, g.weights[i].T())
		slopes[i] = make([]float64, rows*l.Out)
		for row := range rows {
			h := x.RawRowView(row)
			slope := slopes[i][row*l.Out:]
			for k, b := range l.Bias {
				h[k] += float64(b)
			}
			for k, z := range h {
				slope[k] = l.Activation.Derivative(z)
				h[k] = l.Activation.Apply(z)
			}
		}
	}
	for class := range g.network[last].Out {
		if err := ctx.Err(); err != nil {
			return err
		}
		gradient := mat.NewDense(rows, g.network[last].In, nil)
		for row := range rows {
			gradient.SetRow(row, g.weights[last].RawRowView(class))
		}
		for i := last - 1; i >= 0; i-- {
			cells := gradient.RawMatrix().Data
			for at, slope := range slopes[i] {
				cells[at] *= slope
			}
			gradient = linalg.Mul(gradient, g.weights[i])
		}
		visit(class, gradient)
	}
	return nil
}
