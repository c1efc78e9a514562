package runner

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/cache"
	"github.com/pcsweep/pcsweep/internal/dataset"
	"github.com/pcsweep/pcsweep/internal/memory"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/pcr"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// measured is one split of a table, with one draw of its columns.
type measured struct {
	*pcr.Regression
	// table stays alive for the pack's next split, however large it is.
	table    *repo.Table
	parts    dataset.Parts
	features int
	notes    []string
}

// split holds the table whole, since wide data is read by columns and stored by rows.
func (r *Runner) split(ctx context.Context, t sweep.Trial) (_ *measured, err error) {
	m := &measured{}
	m.table, err = cache.Get(r.repo.Cache, "whole table "+t.Data, func() (*repo.Table, int, error) {
		memory.MakeRoom(math.MaxInt) // this process may have just parsed the same table
		table, err := r.repo.Table(ctx, t.Data, math.MaxInt)
		if err != nil {
			return nil, 0, err
		}
		return table, table.Bytes(), nil
	})
	if err != nil {
		return nil, err
	}
	if m.parts, err = m.table.Outline.Split(t.Split, t.Seed); err != nil {
		return nil, study.Fail(err)
	}
	if m.features = m.table.Features; t.Params[declared.Gamma] != "" {
		wanted := declared.Features(t.Params, len(m.parts.Train))
		if m.features = min(wanted, m.features); m.features < wanted {
			m.notes = []string{fmt.Sprintf("gamma %s needs more than the %d columns that there are, so all were used", t.Params[declared.Gamma], m.features)}
		}
	}
	rows := m.table.Held()
	m.Regression, err = pcr.FitTable(ctx, pcr.Table{Labels: m.table.Outline.Targets, Read: func(row int, columns []int, dst []float64) {
		cells := rows[row]
		for j, column := range columns {
			dst[j] = cells[column]
		}
	}}, pcr.Split{
		Train: m.parts.Train, Test: slices.Concat(m.parts.Test, m.parts.Validation), Columns: pcr.DrawColumns(m.table.Features, m.features, drawSeed(t.Seed)),
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return m, study.Fail(err)
}

func (m *measured) count(share float64) (int, error) { return m.Count(share), nil }

func (m *measured) spectrum() (values []float64, rows, features int, err error) {
	return m.Values, len(m.parts.Train), m.features, nil
}

func (m *measured) fit(k int) (*outcome, error) {
	p, n := m.Predict(k), int64(len(m.parts.Train))
	// Comparisons correct their intervals by train_rows.
	result := map[string]any{"n": n, "train_rows": n, "m": int64(m.features), "r": int64(p.Components)}
	m.score(result, "test_", m.parts.Test, p.Labels)
	if len(m.parts.Validation) > 0 {
		m.score(result, "validation_", m.parts.Validation, p.Labels[len(m.parts.Test):])
	}
	return &outcome{result, slices.Clone(m.notes)}, nil
}

func (m *measured) score(result map[string]any, prefix string, rows []int, predicted []float64) {
	var sum float64
	for i, row := range rows {
		miss := predicted[i] - m.table.Outline.Targets[row]
		sum += float64(miss * miss)
	}
	result[prefix+"rows"], result[prefix+"mse"] = int64(len(rows)), sum/float64(len(rows))
}
