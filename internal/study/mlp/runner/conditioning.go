package runner

import (
	"cmp"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/conditioning"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// The noise that measures gains has this deviation, in standardised units, and is
// added to this many training rows.
const (
	probeDeviation = 0.1
	probeRows      = 32
)

// recordConditioning measures the first layer at the start, and every layer's
// response to noise at the end. None of it counts in the trial's timings.
func (t *attempt) recordConditioning(result *trial.Result, initial mlp.Layer, final mlp.Network) {
	if t.method.Linear {
		return
	}
	first := initial.Matrix()
	result.Values["principal_angle_deg"] = pca.MeanAngle(first, final[0].Matrix())
	result.Values["first_norm_start"] = conditioning.SpectralNorm(first)
	if t.method.Start == declared.KernelPCA { // the rest is about a layer that is linear in the features
		result.Values["variance_retained"] = t.start.fitted.retained
		return
	}
	if t.inputs.whitener != nil {
		first = t.inputs.whitener.Apply(first)
	}
	signal := t.recordProjection(result, first)
	// White noise of unit variance has the variance ‖W‖² after the layer, and p before it.
	size := mat.Norm(first, 2)
	result.Values["snr_gain"] = signal / (size * size) / (t.totalVariance() / float64(initial.In))
	t.recordNoise(result, final)
}

// recordProjection measures what the first r components keep of the training
// rows, and returns the variance that passes the first layer.
func (t *attempt) recordProjection(result *trial.Result, first *mat.Dense) float64 {
	s := t.start
	known := cmp.Or(t.start.full, t.start.subset)
	result.Values["condition_raw"] = known.Values[0] / known.Values[known.Rank()-1]
	if s.fitted != nil {
		result.Values["variance_retained"] = s.fitted.retained
		return s.full.VarianceAlong(first)
	}
	if s.subset == nil {
		result.Values["variance_retained"] = s.full.Share(s.r)
		if t.method.Random {
			return s.full.VarianceAlong(first)
		}
		result.Values["condition_projected"] = s.full.Values[0] / s.full.Values[s.r-1]
		return s.full.Share(s.r) * t.totalVariance()
	}

	covariance := t.subsetCovariance()
	result.Values["variance_retained"] = min(1, covariance.Trace()/t.totalVariance())
	// Directions that only complete the layer may hold no data, and are left out.
	switch spanned := min(s.r, s.subset.Rank()); {
	case s.full == nil:
		result.Values["condition_projected"] = s.subset.Values[0] / s.subset.Values[spanned-1]
	case spanned == s.full.Rank(): // the same space, so the same number without the rounding
		result.Values["condition_projected"] = result.Values["condition_raw"]
	case spanned > 0:
		result.Values["condition_projected"] = conditioning.Number(covariance.SliceSym(0, spanned))
	}
	return covariance.Trace()
}

// recordNoise counts any whitening as a layer before the others.
func (t *attempt) recordNoise(result *trial.Result, n mlp.Network) {
	p := n[0].In
	rows := min(probeRows, t.inputs.trainRows)
	noise := mat.NewDense(rows, p, nil)
	rng := sweep.Rand(t.Seed, "probe", 0)
	noise.Apply(func(int, int, float64) float64 { return probeDeviation * rng.NormFloat64() }, noise)

	var gains, bounds []float64
	before := conditioning.Layer{Gain: 1, Bound: 1}
	if w := t.inputs.whitener; w != nil {
		size := mat.Norm(noise, 2)
		noise = w.Apply(noise)
		before = conditioning.Layer{Gain: mat.Norm(noise, 2) / size, Bound: w.Norm * conditioning.Margin}
		gains = append(gains, before.Gain)
		bounds = append(bounds, before.Bound)
	}
	layers := conditioning.Noise(n, widen(t.inputs.train.X[:rows*p], p), noise)
	for _, l := range layers {
		gains = append(gains, before.Gain*l.Gain)
		bounds = append(bounds, before.Bound*l.Bound)
	}
	result.Values["first_norm_end"] = layers[0].Norm
	result.Values["noise_gain"] = gains
	result.Values["noise_bound"] = bounds
}

// subsetCovariance is that of all the training rows along the subset's components.
func (t *attempt) subsetCovariance() *mat.SymDense {
	s := t.start
	covariance, _ := cache.Get(t.repo.Cache, "covariance "+s.subset.key+" "+strconv.Itoa(s.r), func() (*mat.SymDense, int, error) {
		x := t.inputs.train.X
		p := s.subset.Features
		rows := pca.Rows{N: len(x) / p, P: p, Read: func(i int, dst []float64) {
			for j, value := range x[i*p:][:p] {
				dst[j] = float64(value)
			}
		}}
		return pca.ProjectedCovariance(rows, s.subset.Components(s.r)), 8 * s.r * s.r, nil
	})
	return covariance
}

// totalVariance is the trace of the training rows' covariance, which
// standardising has made n/(n − 1) for each column that varies.
func (t *attempt) totalVariance() (total float64) {
	n := float64(t.inputs.trainRows)
	for _, deviation := range t.inputs.scaler.Deviation {
		if deviation > 0 {
			total += n / (n - 1)
		}
	}
	return total
}
