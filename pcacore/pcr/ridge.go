package pcr

import (
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// Ridge minimises ‖y − Xb‖²/n + penalty × ‖b‖² on the training rows, for a
// penalty above 0. It uses every component, and no pre-training rows.
func (d *Draw) Ridge(penalty float64) (Fit, error) {
	if err := checkPenalty(penalty); err != nil {
		return Fit{}, err
	}
	design, err := d.train.leading(Direct)
	if err != nil {
		return Fit{}, err
	}
	// Ridge multiplies by s/(s² + nλ) where least squares divides by the singular
	// value s. So it is least squares on a design with larger singular values.
	design.squares = slices.Clone(design.squares)
	for i, square := range design.squares {
		damped := square + float64(float64(d.sizes.Train)*penalty)
		design.squares[i] = damped * (damped / square)
	}
	fit := Fit{Components: len(design.squares)}
	fit.Risk, fit.TestMSE = d.score(design, d.trainSignal(), d.noise)
	return fit, nil
}

// RidgeLimit returns the risk of Draw.Ridge on n rows, as rows and features grow
// in proportion. There is none unless n and the penalty are above 0.
func (m *Model) RidgeLimit(n int, penalty float64) (risk Risk, ok bool) {
	if n < 1 || checkPenalty(penalty) != nil {
		return Risk{}, false
	}
	// Ridge on a sample acts as ridge on C itself would with a larger penalty κ.
	kappa := m.effectivePenalty(float64(n), penalty)
	freedom := m.degreesOfFreedom(kappa, 2) / float64(n)
	for i, l := range m.head {
		lost := m.beta[i] * kappa / (l + kappa)
		risk.Bias2 += l * lost * lost / (1 - freedom)
	}
	risk.Variance = m.noise * freedom / (1 - freedom)
	risk.Noise = m.noise
	return risk, freedom < 1
}

// effectivePenalty solves κ = λ + κ Σ ℓ/(ℓ + κ)/n, over C's eigenvalues ℓ, by bisection.
func (m *Model) effectivePenalty(n, penalty float64) float64 {
	low := penalty
	high := penalty + (linalg.Sum(m.head)+float64(m.features))/n
	for range 100 {
		middle := math.Sqrt(low * high)
		if middle*(1-m.degreesOfFreedom(middle, 1)/n) < penalty {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}

// degreesOfFreedom returns Σ (ℓ/(ℓ + κ))^power over C's eigenvalues ℓ.
func (m *Model) degreesOfFreedom(kappa, power float64) float64 {
	sum := float64(m.features-len(m.head)) * math.Pow(1/(1+kappa), power)
	for _, l := range m.head {
		sum += math.Pow(l/(l+kappa), power)
	}
	return sum
}

// Ridge minimises ‖y − Xb‖²/n + penalty × ‖b‖² on the training rows, for a
// penalty above 0. That is scikit-learn's Ridge with alpha = n × penalty.
func (r *Regression) Ridge(penalty float64) (Prediction, error) {
	if err := checkPenalty(penalty); err != nil {
		return Prediction{}, err
	}
	predicted := slices.Repeat([]float64{r.mean}, len(r.labels))
	for i, value := range r.Values {
		linalg.AddScaled(predicted, value/(value+penalty), r.terms.Row(i))
	}
	return Prediction{Components: len(r.Values), Labels: predicted, TestMSE: meanSquaredError(predicted, r.labels)}, nil
}

func checkPenalty(penalty float64) error {
	if !(penalty >= 1/largest && penalty <= largest) {
		return fmt.Errorf("the penalty is %g; give a number from %g to %g", penalty, 1/largest, largest)
	}
	return nil
}
