package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// likelihood is the marginal likelihood of targets y ~ N(mean, variance × C), where
//
//	C = correlations + nugget × I + gain × diag(known noise variances).
//
// The mean and the variance have closed forms. The other hyperparameters are a vector of logarithms:
// the length scale of each feature, then the nugget, then the gain.
type likelihood struct {
	// gaps has for each feature the squared difference of each pair of inputs. Pairs are in the order of pairsOf.
	gaps [][]float64

	weights                   []float64 // one over the squared length scales
	nugget, gain              float64
	correlations, derivatives []float64 // by pair

	// These only save allocations.
	bySquared                []float64
	factor, inverse, scratch [][]float64
}

// pairsOf returns the part of a list of all pairs that has input i with each earlier one.
func pairsOf(i int, all []float64) []float64 { return all[i*(i-1)/2:][:i] }

func newLikelihood(d Data) *likelihood {
	n := len(d.X)
	pairs := n * (n - 1) / 2
	l := &likelihood{
		weights:      make([]float64, len(d.Unordered)),
		correlations: make([]float64, pairs),
		derivatives:  make([]float64, pairs),
		bySquared:    make([]float64, pairs),
		factor:       triangle(n),
		inverse:      triangle(n),
		scratch:      triangle(n),
	}
	inputs := NewInputs(d.X, d.Unordered)
	for feature := range d.Unordered {
		gaps := make([]float64, pairs)
		for i, x := range d.X {
			inputs.addGaps(pairsOf(i, gaps), feature, x[feature], 1)
		}
		l.gaps = append(l.gaps, gaps)
	}
	return l
}

// set takes new hyperparameters.
func (l *likelihood) set(logs []float64) {
	features := len(l.weights)
	l.nugget = math.Exp(logs[features])
	l.gain = math.Exp(logs[features+1])
	distances := l.correlations
	clear(distances)
	for feature, gaps := range l.gaps {
		l.weights[feature] = math.Exp(-2 * logs[feature])
		floats.AddScaled(distances, l.weights[feature], gaps)
	}
	for pair, squared := range distances {
		l.correlations[pair], l.derivatives[pair] = matern(squared)
	}
}

// solution is the process that suits some targets best, at the hyperparameters set.
type solution struct {
	factor         cholesky // valid until the next solve
	mean, variance float64
	alpha          []float64 // C⁻¹ (y − mean)
	logLikelihood  float64   // less a constant, and with the prior of the gain
	// misfit is the logarithm of the noise that the model assumes, over the known noise. It is 0 if none is known.
	misfit float64
}

func (l *likelihood) solve(t targets) solution {
	n := len(l.factor)
	s := solution{factor: make(cholesky, 0, n)}
	for i, row := range l.factor {
		copy(row, pairsOf(i, l.correlations))
		row[i] = 1 + l.nugget + l.gain*t.variances[i]
		s.factor = s.factor.grow(row)
	}
	ones := slices.Repeat([]float64{1}, n)
	s.factor.forward(ones)
	s.alpha = slices.Clone(t.values)
	s.factor.forward(s.alpha)
	s.mean = floats.Dot(ones, s.alpha) / floats.Dot(ones, ones)
	floats.AddScaled(s.alpha, -s.mean, ones)
	s.variance = max(floats.Dot(s.alpha, s.alpha)/float64(n), 1e-30)
	s.factor.backward(s.alpha)
	if slices.Max(t.variances) > 0 {
		s.misfit = math.Log(l.gain * s.variance)
	}
	s.logLikelihood = t.logJacobian - (float64(n)*math.Log(s.variance)+s.factor.logDeterminant()+s.misfit*s.misfit)/2
	return s
}

// gradient is that of s.logLikelihood. For each hyperparameter it is the sum of the entries of W ∘ dC,
// where W = (pull × alpha alphaᵀ − C⁻¹) / 2.
func (l *likelihood) gradient(t targets, s solution) []float64 {
	features := len(l.weights)
	gradient := make([]float64, features+2)
	gradient[features+1] = -s.misfit
	pull := (1 + 2*s.misfit/float64(len(l.factor))) / s.variance // the misfit depends on the variance too
	s.factor.invert(l.inverse, l.scratch)
	for i, inverse := range l.inverse {
		bySquared := pairsOf(i, l.bySquared)
		for j, derivative := range pairsOf(i, l.derivatives) {
			bySquared[j] = (pull*s.alpha[i]*s.alpha[j] - inverse[j]) * derivative
		}
		byDiagonal := (pull*s.alpha[i]*s.alpha[i] - inverse[i]) / 2
		gradient[features] += byDiagonal * l.nugget
		gradient[features+1] += byDiagonal * l.gain * t.variances[i]
	}
	for feature, weight := range l.weights {
		gradient[feature] = -2 * weight * floats.Dot(l.bySquared, l.gaps[feature])
	}
	return gradient
}
