package model

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// outputsWide passes raw rows through the network in float64. Whitening magnifies what training never saw
// some 300 times, and float32 would then move a probability by up to 0.001.
func (m *Model) outputsWide(rows [][]float64) *mat.Dense {
	x := mat.NewDense(len(rows), m.Features(), nil)
	for i, row := range rows {
		x.SetRow(i, row)
		m.Scaler.Apply(x.RawRowView(i))
	}
	for _, l := range m.Network {
		out := new(mat.Dense)
		out.Mul(x, l.Matrix().T())
		out.Apply(func(_, j int, sum float64) float64 {
			if l.Bias != nil {
				sum += float64(l.Bias[j])
			}
			return l.Activation.Apply(sum)
		}, out)
		x = out
	}
	return x
}

// scoreWide is Score in float64.
func (m *Model) scoreWide(rows [][]float64) (probabilities []float32, predicted []int32) {
	x := m.outputsWide(rows)
	for i := range rows {
		logits := x.RawRowView(i)
		top := floats.MaxIdx(logits)
		floats.AddConst(-logits[top], logits)
		total := floats.LogSumExp(logits)
		for _, logit := range logits {
			probabilities = append(probabilities, float32(math.Exp(logit-total)))
		}
		predicted = append(predicted, int32(top))
	}
	return probabilities, predicted
}
