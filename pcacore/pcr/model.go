// Package pcr regresses a number on the leading principal components, in
// float64 and on one core.
//
// A [Model] generates data whose covariance is known, so a [Draw] from it gives
// the exact risk, which [Model.Limit] approximates. [FitTable] takes real data
// and gives test error alone. Both serve every count of components k, where
// [Zero] and [Direct] are the baselines. Both also give ridge regression, and have
// a kernel's components ([Draw.Kernel], [FitKernel]) and components from other
// rows ([Sizes], [FitPretrained]).
package pcr

import (
	"fmt"
	"math"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// The counts of components that are the baselines.
const (
	Zero   = 0           // predict 0, or for a table the training mean
	Direct = math.MaxInt // minimum-norm least squares, which takes every component
)

// Model is y = βᵀx + ε with x ~ N(0, C) and ε ~ N(0, σ²). No result depends on
// the basis, so it uses the one in which C is diagonal. Past the first few
// coordinates, the head, C is 1 and β is 0.
type Model struct {
	features   int
	latent     int // d, which is 0 for isotropic data
	orthogonal bool
	head, beta []float64
	noise      float64 // σ²
}

// Isotropic describes x ~ N(0, I) and y = βᵀx + ε.
type Isotropic struct {
	Features int
	// Signal is ‖β‖, and Noise the standard deviation of ε.
	Signal, Noise float64
}

// Model checks the description.
func (g Isotropic) Model() (*Model, error) {
	if g.Features < 1 {
		return nil, fmt.Errorf("isotropic data has %d features; give it at least 1", g.Features)
	}
	if err := inRange(quantity{"signal", g.Signal}, quantity{"label noise", g.Noise}); err != nil {
		return nil, err
	}
	return &Model{features: g.Features, head: []float64{1}, beta: []float64{g.Signal}, noise: g.Noise * g.Noise}, nil
}

// Latent describes z ~ N(0, diag λ) with λᵢ = exp(−αi), x = ρQz + e with
// orthonormal Q, e ~ N(0, I) and ρ² = SNR × Features/Σλ, and y = Σz/√Σλ + ε.
type Latent struct {
	Features, Dim int
	Alpha, SNR    float64
	// Noise is the standard deviation of ε.
	Noise float64
	// Orthogonal projects e off the span of Q.
	Orthogonal bool
}

// Model checks the description, and returns the linear model with the same distribution.
func (g Latent) Model() (*Model, error) {
	if g.Dim < 1 {
		return nil, fmt.Errorf("latent data has %d latent dimensions; give it at least 1", g.Dim)
	}
	if g.Features < g.Dim {
		return nil, fmt.Errorf("%d features cannot hold %d latent dimensions; use more features or fewer dimensions", g.Features, g.Dim)
	}
	if err := inRange(quantity{"alpha", g.Alpha}, quantity{"snr", g.SNR}, quantity{"label noise", g.Noise}); err != nil {
		return nil, err
	}
	if g.Orthogonal && g.SNR < 1/largest {
		return nil, fmt.Errorf("snr is %g, which leaves orthogonal data no signal; make it at least %g", g.SNR, 1/largest)
	}
	lambda := make([]float64, g.Dim)
	for i := range lambda {
		lambda[i] = math.Exp(-g.Alpha * float64(i))
	}
	total := linalg.Sum(lambda)
	theta := 1 / math.Sqrt(total)
	rho := math.Sqrt(g.SNR * float64(g.Features) / total)
	m := &Model{features: g.Features, latent: g.Dim, orthogonal: g.Orthogonal, noise: g.Noise * g.Noise}
	for _, l := range lambda {
		spike := float64(rho * rho * l)
		beta := theta / rho
		if !g.Orthogonal {
			spike++
			beta = rho * l * theta / spike
			m.noise += theta * theta * l / spike
		}
		m.head = append(m.head, spike)
		m.beta = append(m.beta, beta)
	}
	return m, nil
}

// largest bounds a model's parameters, so that no square overflows.
const largest = 1e30

type quantity struct {
	name  string
	value float64
}

func inRange(quantities ...quantity) error {
	for _, q := range quantities {
		if !(q.value >= 0 && q.value <= largest) {
			return fmt.Errorf("%s is %g; give a number from 0 to %g", q.name, q.value, largest)
		}
	}
	return nil
}

// variance returns entry j of C's diagonal.
func (m *Model) variance(j int) float64 {
	if j < len(m.head) {
		return m.head[j]
	}
	return 1
}

// energy returns vᵀCv for a v whose later coordinates are 0.
func (m *Model) energy(v []float64) (sum float64) {
	for j, x := range v {
		sum += float64(m.variance(j) * x * x)
	}
	return sum
}

// Risk is the expected squared error on a new row, in its parts.
type Risk struct{ Bias2, Variance, Noise float64 }

// Total adds the parts.
func (r Risk) Total() float64 { return r.Bias2 + r.Variance + r.Noise }
