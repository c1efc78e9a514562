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
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/pcr"
)

// measured is one split of a table, with one draw of its rows and columns.
type measured struct {
	// table stays alive for the pack's next split, however large it is.
	table   *repo.Table
	parts   dataset.Parts
	rows    trainingRows
	columns []int
	notes   []string

	// One of these is set. The regression is on a kernel's components if kernel is.
	regression *pcr.Regression
	pretrained *pcr.Pretrained
	kernel     bool
}

// wholeTable holds the table whole, since wide data is read by columns and stored by rows.
func (r *Runner) wholeTable(ctx context.Context, hash string) (*repo.Table, error) {
	return cache.Get(r.repo.Cache, "whole table "+hash, func() (*repo.Table, int, error) {
		memory.MakeRoom(math.MaxInt) // this process may have just parsed the same table
		table, err := r.repo.Table(ctx, hash, math.MaxInt)
		if err != nil {
			return nil, 0, err
		}
		return table, table.Bytes(), nil
	})
}

func (r *Runner) split(ctx context.Context, t sweep.Trial) (_ *measured, err error) {
	m := &measured{}
	if m.table, err = r.wholeTable(ctx, t.Data); err != nil {
		return nil, err
	}
	if m.parts, err = m.table.Outline.Split(t.Split, t.Seed); err != nil {
		return nil, study.Fail(err)
	}
	if m.rows, err = chooseRows(m.parts.Train, t); err != nil {
		return nil, study.Fail(err)
	}
	m.notes = m.rows.notes
	m.chooseColumns(t)
	return m, failure(ctx, m.decompose(ctx, t))
}

func (m *measured) chooseColumns(t sweep.Trial) {
	wanted := m.table.Features
	if t.Params[declared.Gamma] != "" {
		wanted = declared.Features(t.Params, len(m.rows.given))
	}
	m.columns = pcr.DrawColumns(m.table.Features, wanted, drawSeed(t.Seed))
	if len(m.columns) < wanted {
		m.notes = append(m.notes, fmt.Sprintf("gamma %s needs more than the %d columns that there are, so all were used", t.Params[declared.Gamma], len(m.columns)))
	}
}

func (m *measured) decompose(ctx context.Context, t sweep.Trial) (err error) {
	split := m.splitWith(m.rows.labelled)
	switch {
	case t.Params[declared.Method] == declared.KernelPCR:
		split.Train = shuffled(split.Train, t.Seed, "pcr landmarks")
		m.kernel = true
		m.regression, err = pcr.FitKernel(ctx, m.cells(), split, kernelOf(t.Params))
	case m.rows.unlabelled != nil:
		// A shift turns consecutive columns, and a file's neighbours are often alike.
		split.Columns = shuffled(split.Columns, t.Seed, "pcr shift")
		from := pcr.Pretraining{Rows: m.rows.unlabelled, Shift: t.Params.Float(declared.Shift)}
		m.pretrained, err = pcr.FitPretrained(ctx, m.cells(), split, from)
	default:
		m.regression, err = pcr.FitTable(ctx, m.cells(), split)
	}
	return err
}

// splitWith scores the validation rows after the test rows.
func (m *measured) splitWith(train []int) pcr.Split {
	return pcr.Split{Train: train, Test: slices.Concat(m.parts.Test, m.parts.Validation), Columns: m.columns}
}

func (m *measured) cells() pcr.Table {
	rows := m.table.Held()
	return pcr.Table{Labels: m.table.Outline.Targets, Read: func(row int, columns []int, dst []float64) {
		cells := rows[row]
		for j, column := range columns {
			dst[j] = cells[column]
		}
	}}
}

func (m *measured) count(share float64) (int, error) {
	if m.pretrained != nil {
		return m.pretrained.Count(share), nil
	}
	return m.regression.Count(share), nil
}

func (m *measured) spectrum(ctx context.Context) (spectrum, error) {
	plain := m.regression
	if m.kernel || m.pretrained != nil {
		var err error
		if plain, err = pcr.FitTable(ctx, m.cells(), m.splitWith(m.rows.given)); err != nil {
			return spectrum{}, err
		}
	}
	return spectrum{values: plain.Values, rows: len(m.rows.given), features: len(m.columns)}, nil
}

func (m *measured) predict(c sweep.Config, k int) (pcr.Prediction, error) {
	switch {
	case c[declared.Method] == declared.Ridge:
		return m.regression.Ridge(c.Float(declared.Penalty))
	case m.pretrained != nil:
		return m.pretrained.Predict(k)
	}
	return m.regression.Predict(k), nil
}

func (m *measured) fit(c sweep.Config, k int) (*outcome, error) {
	p, err := m.predict(c, k)
	if err != nil {
		return nil, err
	}
	n := int64(len(m.rows.labelled))
	// Comparisons correct their intervals by train_rows.
	values := map[string]any{"n": n, "train_rows": n, "m": int64(len(m.columns)), "r": int64(p.Components)}
	if m.pretrained != nil {
		values["pretrain_rows"] = int64(len(m.rows.unlabelled))
	}
	tested := len(m.parts.Test)
	m.score(values, "test_", m.parts.Test, p.Labels)
	if len(m.parts.Validation) > 0 {
		m.score(values, "validation_", m.parts.Validation, p.Labels[tested:])
	}
	predictions := &trial.Predictions{Estimates: p.Labels[:tested]}
	for _, row := range m.parts.Test {
		predictions.Rows = append(predictions.Rows, int32(row))
		predictions.Targets = append(predictions.Targets, m.table.Outline.Targets[row])
	}
	return &outcome{values: values, notes: slices.Clone(m.notes), predictions: predictions}, nil
}

func (m *measured) score(values map[string]any, prefix string, rows []int, predicted []float64) {
	var sum float64
	for i, row := range rows {
		miss := predicted[i] - m.table.Outline.Targets[row]
		sum += float64(miss * miss)
	}
	values[prefix+"rows"] = int64(len(rows))
	values[prefix+"mse"] = sum / float64(len(rows))
}
