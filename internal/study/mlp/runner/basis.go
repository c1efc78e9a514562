package runner

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// basis is a table as one seed splits, disturbs and standardises it.
type basis struct {
	table *repo.Table
	problem
	scaler pca.Scaler
	target *targetScale // nil unless it is a regression
	random draws
	noise  float64
}

func (t *attempt) basis(ctx context.Context) (*basis, error) {
	return cache.Get(t.repo.Cache, "basis "+declared.Basis(t.Trial), func() (*basis, int, error) {
		table, err := cache.Get(t.repo.Cache, "table "+t.Data, func() (*repo.Table, int, error) {
			table, err := t.repo.Table(ctx, t.Data, declared.TableBytes)
			if err != nil {
				return nil, 0, err
			}
			return table, table.Bytes(), nil
		})
		if err != nil {
			return nil, 0, err
		}
		parts, err := table.Outline.Split(t.Split, t.Seed)
		if err != nil {
			return nil, 0, study.Fail(err)
		}
		seed := t.Split.SeedFor(t.Seed)
		b := &basis{table: table, problem: newProblem(&table.Outline, parts, t.Params, seed), random: t.draws(seed), noise: t.Params.Float(declared.Noise)}
		if targets := table.Outline.Targets; targets != nil {
			b.target = fitTargetScale(targets, b.parts.Train)
		}
		raw, source := b.raw(ctx, b.parts.Train)
		b.scaler = pca.FitScaler(raw)
		return b, table.Bytes() + 8*table.Outline.Len() + 16*table.Features, source.Err // it keeps the table alive
	})
}

// raw returns rows of the table with their noise, and their source, whose Err
// must be checked once they have been read.
func (b *basis) raw(ctx context.Context, rows []int) (pca.Rows, *repo.Rows) {
	source := b.table.Rows(ctx, rows)
	return pca.Rows{N: len(rows), P: b.table.Features, Read: func(i int, dst []float64) {
		source.Read(i, dst)
		if b.noise > 0 {
			b.random.addNoise(rows[i], b.noise, dst)
		}
	}}, source
}

// standardised is raw, with each row scaled as it is read.
func (b *basis) standardised(ctx context.Context, rows []int) (pca.Rows, *repo.Rows) {
	raw, source := b.raw(ctx, rows)
	return raw.Map(b.scaler.Apply), source
}

func (b *basis) samples(ctx context.Context, rows []int, whitener *pca.Whitener) (mlp.Samples, *repo.Rows) {
	x, source := b.standardised(ctx, rows)
	s := mlp.Samples{X: make([]float32, 0, x.N*x.P), Labels: pick(b.labels, rows)}
	for _, target := range pick(b.table.Outline.Targets, rows) {
		s.Targets = append(s.Targets, b.target.standardise(target))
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

// pick returns a column's values in some rows, or nil if there is no such column.
func pick[T any](column []T, rows []int) []T {
	if len(column) == 0 {
		return nil
	}
	values := make([]T, len(rows))
	for i, row := range rows {
		values[i] = column[row]
	}
	return values
}
