package runner

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/clock"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/ledger"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

const whiteningEpsilon = 1e-5

// basis is a table as one seed splits, disturbs and standardises it.
type basis struct {
	table  *ledger.Table
	parts  dataset.Parts
	scaler pca.Scaler
	random draws
	noise  float64
}

func (t *trial) basis(ctx context.Context) (*basis, error) {
	return cache.Get(t.cache, "basis "+declared.Basis(t.Trial), func() (*basis, int, error) {
		table, err := cache.Get(t.cache, "table "+t.Data, func() (*ledger.Table, int, error) {
			table, err := t.ledger.Table(ctx, t.Data, declared.TableBytes)
			if err != nil {
				return nil, 0, err
			}
			return table, table.Bytes(), nil
		})
		if err != nil {
			return nil, 0, err
		}
		b := &basis{table: table, random: t.draws(t.Split.SeedFor(t.Seed)), noise: t.Params.Float(declared.Noise)}
		if b.parts, err = table.Outline.Split(t.Split, t.Seed); err != nil {
			return nil, 0, &study.Failure{Cause: err}
		}
		raw, source := b.raw(ctx, b.parts.Train)
		b.scaler = pca.FitScaler(raw)
		return b, table.Bytes() + 8*len(table.Outline.Labels) + 16*table.Features, source.Err // it keeps the table alive
	})
}

// raw returns rows of the table with their noise, and their source, whose Err
// must be checked once they have been read.
func (b *basis) raw(ctx context.Context, rows []int) (pca.Rows, *ledger.Rows) {
	source := b.table.Rows(ctx, rows)
	return pca.Rows{N: len(rows), P: b.table.Features, Read: func(i int, dst []float64) {
		if source.Read(i, dst); b.noise > 0 {
			b.random.addNoise(rows[i], b.noise, dst)
		}
	}}, source
}

// standardised is raw, with each row scaled as it is read.
func (b *basis) standardised(ctx context.Context, rows []int) (pca.Rows, *ledger.Rows) {
	raw, source := b.raw(ctx, rows)
	return raw.Map(b.scaler.Apply), source
}

// inputs are the rows that a network sees. They do not keep the table alive.
type inputs struct {
	train    mlp.Samples
	heldOut  []mlp.Samples // the test rows, then any validation rows
	testRows []int
	classes  int
	scaler   pca.Scaler

	whitener      *pca.Whitener // nil unless the rows are whitened
	whiteningTime time.Duration // for the training rows
}

// heldOutNames are the prefixes of the columns that score inputs.heldOut.
var heldOutNames = []string{"test_", "validation_"}

func (t *trial) loadInputs(ctx context.Context) (err error) {
	key, whitened := "inputs "+declared.Basis(t.Trial), t.Params[declared.Method] == declared.ZCAMLP
	if whitened {
		key = "whitened " + t.start.full.key
	}
	t.inputs, err = cache.Get(t.cache, key, func() (*inputs, int, error) {
		b, err := t.basis(ctx)
		if err != nil {
			return nil, 0, err
		}
		in := &inputs{testRows: b.parts.Test, classes: b.table.Outline.Classes, scaler: b.scaler}
		bytes := 4 * len(b.table.Outline.Labels) * b.table.Features
		memory.MakeRoom(bytes)
		var source *ledger.Rows
		took := clock.Time(func() {
			if whitened {
				in.whitener = t.start.full.Whitener(whiteningEpsilon)
			}
			in.train, source = b.samples(ctx, b.parts.Train, in.whitener)
		})
		if whitened {
			in.whiteningTime, bytes = took-source.Waited, bytes+16*len(t.start.full.Vectors)
		}
		for _, rows := range [][]int{b.parts.Test, b.parts.Validation} {
			if len(rows) > 0 && source.Err == nil {
				var set mlp.Samples
				set, source = b.samples(ctx, rows, in.whitener)
				in.heldOut = append(in.heldOut, set)
			}
		}
		return in, bytes, source.Err
	})
	return err
}

func (b *basis) samples(ctx context.Context, rows []int, whitener *pca.Whitener) (mlp.Samples, *ledger.Rows) {
	x, source := b.standardised(ctx, rows)
	s := mlp.Samples{X: make([]float32, 0, x.N*x.P)}
	for _, row := range rows {
		s.Labels = append(s.Labels, b.table.Outline.Labels[row])
	}
	const blockCells = 1 << 20
	x.Blocks(max(1, blockCells/x.P), func(_ int, block *mat.Dense) {
		if whitener != nil && source.Err == nil {
			block = whitener.Apply(block)
		}
		s.X = appendNarrow(s.X, block)
	})
	return s, source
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
