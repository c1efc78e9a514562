package pcr

import "math"

// Limit returns the risk of k components as rows and features grow in
// proportion. On latent data it is an approximation, which can be 25% off with
// weak spikes or nearly as many components as rows.
//
// There is none with pre-training, for orthogonal data, when the features are
// just the latent dimensions, or for all components of a square matrix.
func (m *Model) Limit(sizes Sizes, k int) (risk Risk, ok bool) {
	n, d := sizes.Train, m.latent
	k = min(k, m.features, n)
	if n < 1 || k < 0 || sizes.Pretrain > 0 || m.orthogonal || m.features == d || k == max(n, m.features) {
		return Risk{}, false
	}
	gamma := float64(m.features) / float64(n)
	bulk := float64(m.features - d)
	share := float64(max(k-d, 0)) / bulk
	spread := bulk * inverseMoment(gamma, share)
	// Isotropic data is the case of one head coordinate that is part of the bulk.
	for i, l := range m.head {
		p := share
		if i < min(k, d) {
			overlap, value := spike(l, gamma)
			p += overlap * (1 - share)
			spread += (1 + (l-1)*p) / value
		}
		risk.Bias2 += m.beta[i] * m.beta[i] * (1 - p) * (l - (l-1)*p)
	}
	risk.Variance = m.noise * spread / float64(n)
	risk.Noise = m.noise
	return risk, true
}

// OverlapLimits returns the limits of Fit.Overlaps, for every eigenvalue of C
// above 1, when the components come from the given count of rows.
func (m *Model) OverlapLimits(rows int) []float64 {
	limits := make([]float64, m.spikes())
	for i := range limits {
		limits[i], _ = spike(m.head[i], float64(m.features)/float64(rows))
	}
	return limits
}

// spike returns the limits of the squared overlap and the sample eigenvalue
// that belong to an eigenvalue l of C.
func spike(l, gamma float64) (overlap, value float64) {
	if edge := 1 + math.Sqrt(gamma); l <= edge {
		return 0, edge * edge
	}
	return (1 - gamma/((l-1)*(l-1))) / (1 + gamma/(l-1)), l + gamma*l/(l-1)
}

// Edges returns the ends of the Marchenko-Pastur law's support, (1 ∓ √γ)².
func Edges(gamma float64) (low, high float64) {
	root := math.Sqrt(gamma)
	return (1 - root) * (1 - root), (1 + root) * (1 + root)
}

// MarchenkoPastur returns the limiting density of the eigenvalues of XᵀX/n for
// isotropic rows. Above γ = 1 it integrates to 1/γ, since the other eigenvalues
// are 0: multiply it by γ to compare it with Draw.Spectrum.
func MarchenkoPastur(gamma, s float64) float64 {
	low, high := Edges(gamma)
	if !(s > low && s < high) {
		return 0
	}
	return math.Sqrt((high-s)*(s-low)) / (2 * math.Pi * gamma * s)
}

// inverseMoment returns ∫ dF/s over the top share of the Marchenko-Pastur law.
func inverseMoment(gamma, share float64) float64 {
	if share <= 0 {
		return 0
	}
	low, high := 0.0, math.Pi
	for range 60 {
		middle := (low + high) / 2
		if mass, _ := upperTail(gamma, middle); mass < share {
			low = middle
		} else {
			high = middle
		}
	}
	_, moment := upperTail(gamma, low)
	return moment
}

// upperTail returns ∫ dF and ∫ dF/s above s = 1 + γ + 2√γ cos θ. In that angle,
// dF = 2 sin²θ dθ/(πs), and both integrals have a closed form.
func upperTail(gamma, theta float64) (mass, moment float64) {
	low, high := Edges(gamma)
	a := 1 + gamma
	b := 2 * math.Sqrt(gamma)
	gap := math.Abs(1 - gamma)
	sin, cos := math.Sincos(theta / 2)
	reciprocal := 2 * sin / cos / high // ∫ dθ/s
	if gap > 0 {
		reciprocal = 2 * math.Atan2(gap*sin, high*cos) / gap
	}
	s := low + 2*b*cos*cos
	scale := 2 / (math.Pi * b * b)
	return scale * (a*theta - b*math.Sin(theta) - gap*gap*reciprocal), scale * (b*math.Sin(theta)/s - theta + a*reciprocal)
}
