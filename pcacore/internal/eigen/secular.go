package eigen

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/pcsweep/pcsweep/pcacore/internal/linalg"
)

// secular solves D + ρzzᵀ, for ρ > 0, ‖z‖ ≤ 1, rising d and no zero in z. Its
// eigenvalues are the roots of f(λ) = 1/ρ + Σ zⱼ²/(dⱼ − λ), one after each dⱼ.
type secular struct {
	d, z  []float64
	rho   float64
	roots []root
}

// root is kept as an offset from the nearer pole, so that its distance from
// every pole is known to full precision.
type root struct{ origin, offset float64 }

// to returns d − λ.
func (r root) to(d float64) float64 { return (d - r.origin) - r.offset }

func newSecular(poles []pole, rho float64) *secular {
	k := len(poles)
	s := &secular{make([]float64, k), make([]float64, k), rho, make([]root, k)}
	for i, p := range poles {
		s.d[i], s.z[i] = p.d, p.z
	}
	for i := range s.roots {
		s.roots[i] = s.find(i)
	}
	// z becomes, up to a factor, the vector for which the rounded roots are exact.
	// That makes the eigenvectors orthogonal however close the roots are (Gu and
	// Eisenstat's method).
	for j, d := range s.d {
		square := s.roots[j].to(d)
		for i, r := range s.roots {
			if i != j {
				square *= r.to(d) / (d - s.d[i])
			}
		}
		s.z[j] = math.Copysign(math.Sqrt(math.Abs(square)), s.z[j])
	}
	return s
}

// eigenpair returns eigenvalue i, and puts entry j of its vector at vector[place[j]].
func (s *secular) eigenpair(i int, vector []float64, place []int) float64 {
	r := s.roots[i]
	for j, d := range s.d {
		vector[place[j]] = s.z[j] / r.to(d)
	}
	floats.Scale(1/math.Sqrt(linalg.Dot(vector, vector)), vector)
	return r.origin + r.offset
}

// find returns root i. Each step solves a model of f that has only the poles on
// either side, and matches its value and slope. Bisection takes over where that
// leaves the bracket or is slow, so the search always ends.
func (s *secular) find(i int) root {
	const modelSteps = 40
	last := i == len(s.d)-1
	r := root{s.d[i], s.rho}
	low := 0.0
	high := 2 * s.rho
	var far float64 // the other pole, measured from the origin
	if !last {
		far = s.d[i+1] - s.d[i]
		r.offset, high = far/2, far
	}
	for step := 0; ; step++ {
		before, nearSlope := terms(s.d[:i+1], s.z, r)
		after, farSlope := terms(s.d[i+1:], s.z[i+1:], r)
		f := 1/s.rho + before + after
		if step == 0 && !last && f < 0 {
			r, far, low, high = root{s.d[i+1], -r.offset}, -far, -far, 0
		}
		if far < 0 {
			nearSlope, farSlope = farSlope, nearSlope
		}
		if math.Abs(f) <= 8*epsilon*(1/s.rho-before+after) {
			return r
		}
		if f < 0 {
			low = r.offset
		} else {
			high = r.offset
		}
		next := modelRoot(f, r.offset, far, nearSlope, farSlope)
		if next == r.offset {
			return r
		}
		if step >= modelSteps || !(low < next && next < high) {
			next = (low + high) / 2
			if next <= low || next >= high {
				return r
			}
		}
		r.offset = next
	}
}

// terms returns Σ zⱼ²/(dⱼ − λ) and its slope.
func terms(d, z []float64, r root) (sum, slope float64) {
	z = z[:len(d)]
	for j, pole := range d {
		ratio := z[j] / r.to(pole)
		sum += float64(z[j] * ratio)
		slope += float64(ratio * ratio)
	}
	return sum, slope
}

// modelRoot solves c − w₀/t + w₁/(far − t) = 0 between its poles, where the
// three constants give the value f and the terms' slopes at t = at. A far of 0
// stands for no second pole.
func modelRoot(f, at, far, nearSlope, farSlope float64) float64 {
	nearTerm := float64(at * nearSlope)
	farTerm := float64((far - at) * farSlope)
	c := f + nearTerm - farTerm
	w0 := float64(at * nearTerm)
	w1 := float64((far - at) * farTerm)
	if far == 0 {
		return w0 / c
	}
	a := float64(c*far) + w0 + w1
	b := float64(w0 * far)
	radical := math.Sqrt(math.Abs(float64(a*a) - float64(4*b*c)))
	if a > 0 {
		return 2 * b / (a + radical)
	}
	return (a - radical) / (2 * c)
}
