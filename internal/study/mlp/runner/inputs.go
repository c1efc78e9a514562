package runner

import (
	"context"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

const whiteningEpsilon = 1e-5

// basis is a table as one seed splits, disturbs and standardises it.
type basis struct {
	table  *dataset.Table
	parts  dataset.Parts
	scaler pca.Scaler
	rows   pca.Rows // all of them, standardised as they are read
}

func (t *trial) basis(ctx context.Context) (*basis, error) {
	return cache.Get(t.cache, "basis "+declared.Basis(t.Trial), func() (*basis, int, error) {
		table, err := cache.Get(t.cache, "table "+t.Data, func() (*dataset.Table, int, error) {
			table, err := t.ledger.Table(ctx, t.Data)
			if err != nil {
				return nil, 0, err
			}
			return table, tableBytes(table), nil
		})
		if err != nil {
			return nil, 0, err
		}
		b := &basis{table: table}
		if b.parts, err = table.Split(t.Split, t.Seed); err != nil {
			return nil, 0, &study.Failure{Cause: err}
		}
		random, noise := t.random, t.Params.Float(declared.Noise)
		raw := pca.Rows{N: len(table.Rows), P: table.Features(), Read: func(i int, dst []float64) {
			if copy(dst, table.Rows[i]); noise > 0 {
				random.addNoise(i, noise, dst)
			}
		}}
		b.scaler = pca.FitScaler(raw.Select(b.parts.Train))
		b.rows = raw.Map(b.scaler.Apply)
		return b, tableBytes(table), nil // it keeps the table alive
	})
}

func tableBytes(t *dataset.Table) int { return len(t.Rows) * (8*t.Features() + 40) }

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
		in := &inputs{testRows: b.parts.Test, classes: b.table.Classes, scaler: b.scaler}
		bytes, began := 4*b.rows.N*b.rows.P, time.Now()
		if whitened {
			in.whitener, bytes = t.start.full.Whitener(whiteningEpsilon), bytes+16*len(t.start.full.Vectors)
		}
		if in.train = b.samples(b.parts.Train, in.whitener); whitened {
			in.whiteningTime = time.Since(began)
		}
		for _, rows := range [][]int{b.parts.Test, b.parts.Validation} {
			if len(rows) > 0 {
				in.heldOut = append(in.heldOut, b.samples(rows, in.whitener))
			}
		}
		return in, bytes, nil
	})
	return err
}

func (b *basis) samples(rows []int, whitener *pca.Whitener) mlp.Samples {
	s := mlp.Samples{X: make([]float32, 0, len(rows)*b.rows.P)}
	for _, row := range rows {
		s.Labels = append(s.Labels, b.table.Labels[row])
	}
	const blockCells = 1 << 20
	b.rows.Select(rows).Blocks(max(1, blockCells/b.rows.P), func(_ int, block *mat.Dense) {
		if whitener != nil {
			block = whitener.Apply(block)
		}
		s.X = appendNarrow(s.X, block)
	})
	return s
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
