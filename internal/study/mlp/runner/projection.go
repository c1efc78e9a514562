package runner

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// recordProjection measures what the first r components keep of the training rows.
func (t *trial) recordProjection(ctx context.Context, result ledger.Result) error {
	if t.start.subset == nil {
		result["variance_retained"] = t.start.full.Share(t.start.r)
		return nil
	}
	covariance, err := t.subsetCovariance(ctx)
	if err != nil {
		return err
	}
	result["variance_retained"] = min(1, covariance.Trace()/t.totalVariance())
	return nil
}

// subsetCovariance is that of all the training rows along the subset's components.
func (t *trial) subsetCovariance(ctx context.Context) (*mat.SymDense, error) {
	s := t.start
	return cache.Get(t.cache, "covariance "+s.subset.key+" "+strconv.Itoa(s.r), func() (*mat.SymDense, int, error) {
		x, p := t.inputs.train.X, s.subset.Features
		rows := pca.Rows{N: len(x) / p, P: p, Read: func(i int, dst []float64) {
			for j, value := range x[i*p:][:p] {
				dst[j] = float64(value)
			}
		}}
		return pca.ProjectedCovariance(rows, s.subset.Components(s.r)), 8 * s.r * s.r, ctx.Err()
	})
}

// totalVariance is the trace of the training rows' covariance, which
// standardising has made n/(n − 1) for each column that varies.
func (t *trial) totalVariance() (total float64) {
	n := float64(len(t.inputs.train.Labels))
	for _, deviation := range t.inputs.scaler.Deviation {
		if deviation > 0 {
			total += n / (n - 1)
		}
	}
	return total
}
