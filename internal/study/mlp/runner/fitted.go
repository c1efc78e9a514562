package runner

import (
	"context"
	"fmt"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/starts"
)

// fitted is a first layer other than the principal components, with what it cost.
type fitted struct {
	key string // in the cache
	// features is kernel PCA's layer of Fourier features, which comes before the first layer and is never trained.
	features *mlp.Layer
	first    mlp.Layer
	// retained is the share of the variance that the layer keeps.
	retained float64
	seconds  float64
	hardware string
}

func (t *attempt) findFitted(ctx context.Context) (*fitted, error) {
	id := declared.FittedStart(t.Trial, t.start.r)
	key := t.cacheKey("start " + id)
	return cache.Get(t.repo.Cache, key, func() (*fitted, int, error) {
		b, err := t.repo.Prepared(ctx, id, func() (artifacts.Bundle, error) { return t.fitStart(ctx) })
		if err != nil {
			return nil, 0, err
		}
		layers := model.GetNetwork(b, "")
		f := &fitted{
			key: key, first: layers[len(layers)-1], retained: artifacts.Field[float64](b, "retained"),
			seconds: artifacts.Field[float64](b, "seconds"), hardware: artifacts.Field[string](b, "hardware"),
		}
		if len(layers) > 1 {
			f.features = &layers[0]
		}
		return f, b.Bytes(), nil
	})
}

func (t *attempt) fitStart(ctx context.Context) (artifacts.Bundle, error) {
	plain, err := t.plainInputs(ctx)
	if err != nil {
		return nil, err
	}
	var layers mlp.Network
	var retained float64
	took := clock.Time(func() { layers, retained, err = t.fitLayers(ctx, plain.train.X) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, study.Fail(fmt.Errorf("%s: %w", t.method.Start, err))
	}
	b := artifacts.Bundle{"retained": retained, "seconds": took.Seconds(), "hardware": hardware}
	if t.method.Start == declared.SparsePCA { // the others owe PCA only r
		b["seconds"] = took.Seconds() + t.start.full.seconds
	}
	model.PutNetwork(b, "", layers)
	return b, nil
}

// fitLayers fits the method's start to the standardised training rows.
func (t *attempt) fitLayers(ctx context.Context, x []float32) (layers mlp.Network, retained float64, err error) {
	c := t.settings
	full := t.start.full
	r := t.start.r
	rng := sweep.Rand(t.Seed, "start", 0)
	switch t.method.Start {
	case declared.KernelPCA:
		gamma := c.Float(declared.KernelGamma) / float64(full.Features)
		features := starts.FourierFeatures(rng, full.Features, c.Int(declared.KernelFeatures), gamma)
		first, retained, err := starts.Kernel(features, x, r)
		return mlp.Network{features, first}, retained, err
	case declared.SparsePCA:
		components, err := starts.Sparse(ctx, full.Decomposition, r, c.Float(declared.Sparsity))
		if err != nil {
			return nil, 0, err
		}
		layers = mlp.Network{mlp.Projection(components)}
	case declared.Autoencoder:
		layers, err = starts.Autoencoder(ctx, rng, x, full.Features, r, c.Int(declared.AEEpochs), c.Float(declared.AELearningRate))
		if err != nil {
			return nil, 0, err
		}
	}
	return layers[:1], full.ShareInSpan(layers[0].Matrix()), nil
}
