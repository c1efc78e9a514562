package runner

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/repo"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

const whiteningEpsilon = 1e-5

// inputs are the rows that a network sees. They do not keep the table alive.
type inputs struct {
	train     mlp.Samples
	trainRows int
	heldOut   []heldOut // any test rows, then any validation rows
	outputs   int       // the number of classes, or 1
	scaler    pca.Scaler
	target    *targetScale // nil unless it is a regression
	notes     []string

	whitener *pca.Whitener // nil unless the rows are whitened
	// mappingTime is what it took to whiten the training rows, or to find their Fourier features.
	mappingTime time.Duration
}

// heldOut is the test rows or the validation rows.
type heldOut struct {
	mlp.Samples
	// prefix starts the names of its columns.
	prefix string
	rows   []int
	// targets are in their own units.
	targets []float64
}

const (
	testPrefix       = "test_"
	validationPrefix = "validation_"
)

func (in *inputs) heldOutSamples() (sets []mlp.Samples) {
	for _, set := range in.heldOut {
		sets = append(sets, set.Samples)
	}
	return sets
}

func (t *attempt) loadInputs(ctx context.Context) (err error) {
	switch {
	case t.method.Whitened:
		t.inputs, err = t.readInputs(ctx, "whitened "+t.start.full.key, true)
	case t.method.Start == declared.KernelPCA:
		t.inputs, err = t.fourierInputs(ctx)
	default:
		t.inputs, err = t.plainInputs(ctx)
	}
	return err
}

// plainInputs returns the standardised rows.
func (t *attempt) plainInputs(ctx context.Context) (*inputs, error) {
	return t.readInputs(ctx, "inputs "+declared.Basis(t.Trial), false)
}

func (t *attempt) readInputs(ctx context.Context, key string, whitened bool) (*inputs, error) {
	return cache.Get(t.repo.Cache, key, func() (*inputs, int, error) {
		b, err := t.basis(ctx)
		if err != nil {
			return nil, 0, err
		}
		outline := b.table.Outline
		in := &inputs{trainRows: len(b.parts.Train), outputs: max(outline.Classes, 1), scaler: b.scaler, target: b.target, notes: b.notes}
		bytes := 4 * (len(b.parts.Train) + len(b.parts.Validation) + len(b.parts.Test)) * b.table.Features
		memory.MakeRoom(bytes)
		var source *repo.Rows
		took := clock.Time(func() {
			if whitened {
				in.whitener = t.start.full.Whitener(whiteningEpsilon)
			}
			in.train, source = b.samples(ctx, b.parts.Train, in.whitener)
		})
		if whitened {
			in.mappingTime = took - source.Waited
			bytes += 16 * len(t.start.full.Vectors)
		}
		for _, set := range []heldOut{{prefix: testPrefix, rows: b.parts.Test}, {prefix: validationPrefix, rows: b.parts.Validation}} {
			if len(set.rows) > 0 && source.Err == nil {
				set.Samples, source = b.samples(ctx, set.rows, in.whitener)
				set.targets = pick(outline.Targets, set.rows)
				in.heldOut = append(in.heldOut, set)
			}
		}
		return in, bytes, source.Err
	})
}

// fourierInputs passes the rows once through the layer that is never trained.
func (t *attempt) fourierInputs(ctx context.Context) (*inputs, error) {
	return cache.Get(t.repo.Cache, "features "+t.start.fitted.key, func() (*inputs, int, error) {
		plain, err := t.plainInputs(ctx)
		if err != nil {
			return nil, 0, err
		}
		features := t.start.fitted.features
		in := *plain
		in.mappingTime = clock.Time(func() { in.train.X = features.Outputs(plain.train.X) })
		values := len(in.train.X)
		in.heldOut = nil
		for _, set := range plain.heldOut {
			set.X = features.Outputs(set.X)
			values += len(set.X)
			in.heldOut = append(in.heldOut, set)
		}
		return &in, 4 * values, nil
	})
}

func appendNarrow(dst []float32, m *mat.Dense) []float32 {
	for i := range m.RawMatrix().Rows {
		for _, x := range m.RawRowView(i) {
			dst = append(dst, float32(x))
		}
	}
	return dst
}

// widen returns rows of a given length as a float64 matrix.
func widen(values []float32, columns int) *mat.Dense {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return mat.NewDense(len(values)/columns, columns, wide)
}
