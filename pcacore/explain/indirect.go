package explain

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Indirect explains a network by way of its first layer's outputs z = Wᵀx, as one must
// when PCA is a step before the model. It takes SHAP values φ of the components, and
// spreads them over the features. That is exact for a linear model and can be far off
// otherwise; Distance tells how far.
type Indirect struct {
	// Components has the values φ, with components in the place of features.
	Components *Attribution
	// Features has the spread values, summed over the components. They are approximate.
	Features *Attribution

	first mlp.Layer
	// By row: x − x̄, and z − z̄ or 0 where that is too small to divide by.
	offsets, scores [][]float64
}

// Indirect takes the route through components. The first layer must have no activation.
func (s SHAP) Indirect(ctx context.Context, n mlp.Network, rows mlp.Samples) (*Indirect, error) {
	count, err := s.check(n, rows.X)
	if err != nil {
		return nil, err
	}
	if n[0].Activation != mlp.Linear {
		return nil, errors.New("the first layer has an activation, so its outputs are no components; explain this network directly")
	}
	p, r := n[0].In, n[0].Out
	z, err := n[:1].Logits(slices.Concat(rows.X, s.Background))
	if err != nil {
		return nil, err
	}
	in := &Indirect{first: n[0], offsets: grid(count, p), scores: grid(count, r)}
	inner := s
	inner.Background = z[count*r:]
	if in.Components, err = inner.Explain(ctx, slices.Concat(mlp.Network{identity(r)}, n[1:]), mlp.Samples{X: z[:count*r]}); err != nil {
		return nil, err
	}

	xMean := columnMeans(s.Background, p)
	zMean := columnMeans(inner.Background, r)
	squares := make([]float64, r)
	for at, v := range inner.Background {
		d := float64(v) - zMean[at%r]
		squares[at%r] += d * d / float64(len(s.Background)/p)
	}
	a := newAttribution(count, classesOf(n), p)
	a.Base = in.Components.Base
	for i := range count {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for j := range p {
			in.offsets[i][j] = float64(rows.X[i*p+j]) - xMean[j]
		}
		for k := range r {
			var score float64
			for j, w := range in.loadings(k) {
				score += float64(float64(w) * in.offsets[i][j])
			}
			if math.Abs(score) >= 0.01*math.Sqrt(squares[k]) {
				in.scores[i][k] = score
			}
		}
		for class, sums := range a.Local[i] {
			in.spread(i, class, func(j, _ int, v float64) { sums[j] += v })
		}
	}
	if in.Features, err = a.summarise(); err != nil {
		return nil, err
	}
	return in, nil
}

func (in *Indirect) loadings(component int) []float32 {
	return in.first.Weights[component*in.first.In:][:in.first.In]
}

func (in *Indirect) spread(row, class int, visit func(feature, component int, value float64)) {
	for k, value := range in.Components.Local[row][class] {
		loadings := in.loadings(k)
		score := in.scores[row][k]
		if score != 0 {
			for j, w := range loadings {
				visit(j, k, value*float64(w)*in.offsets[row][j]/score)
			}
			continue
		}
		var length float64 // squared: 1 for a principal component, but not for a trained layer
		for _, w := range loadings {
			length += float64(float64(w) * float64(w))
		}
		for j := 0; j < len(loadings) && length > 0; j++ {
			visit(j, k, value*float64(loadings[j])*float64(loadings[j])/length)
		}
	}
}

// Spread returns one row's values for a class, by feature j and component k:
// φₖ Wⱼₖ (xⱼ − x̄ⱼ)/(zₖ − z̄ₖ), with the background's means. Where |zₖ − z̄ₖ| is under
// 1% of the component's standard deviation in the background, it is φₖ Wⱼₖ².
func (in *Indirect) Spread(row, class int) [][]float64 {
	cells := grid(in.first.In, in.first.Out)
	in.spread(row, class, func(j, k int, v float64) { cells[j][k] = v })
	return cells
}

// Map returns |Wⱼₖ| × mean |φₖ| for a class, by feature j and component k.
func (in *Indirect) Map(class int) [][]float64 {
	cells := grid(in.first.In, in.first.Out)
	for k, importance := range in.Components.Global[class] {
		for j, w := range in.loadings(k) {
			cells[j][k] = math.Abs(float64(w)) * importance
		}
	}
	return cells
}
