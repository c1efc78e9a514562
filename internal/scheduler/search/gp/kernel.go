package gp

import "math"

// Inputs is a list of feature vectors. It is stored feature by feature, which makes distances to all of them quick.
type Inputs struct {
	// unordered marks the features whose values are labels: any two that differ are 1 apart.
	unordered []bool
	columns   [][]float64
}

// NewInputs takes the vectors, and for each feature whether its values are labels.
func NewInputs(rows [][]float64, unordered []bool) Inputs {
	in := Inputs{unordered, make([][]float64, len(unordered))}
	for _, x := range rows {
		in.add(x)
	}
	return in
}

func (in Inputs) add(x []float64) {
	for feature, v := range x {
		in.columns[feature] = append(in.columns[feature], v)
	}
}

// Distances fills `to` with the squared distances from x to the first inputs, with a weight for each feature.
func (in Inputs) Distances(to, x, weights []float64) {
	clear(to)
	for feature, weight := range weights {
		in.addGaps(to, feature, x[feature], weight)
	}
}

// addGaps adds one feature's share to squared distances.
func (in Inputs) addGaps(to []float64, feature int, value, weight float64) {
	column := in.columns[feature][:len(to)]
	if !in.unordered[feature] {
		for i, other := range column {
			to[i] += weight * (other - value) * (other - value)
		}
		return
	}
	for i, other := range column {
		if other != value {
			to[i] += weight
		}
	}
}

// matern is the Matérn 5/2 correlation at a squared distance, and its derivative by that.
func matern(squared float64) (correlation, derivative float64) {
	r := math.Sqrt(5 * squared)
	decay := math.Exp(-r)
	return (1 + r + r*r*(1.0/3)) * decay, -5.0 / 6 * (1 + r) * decay
}
