// Package model stores trained networks and scores raw rows with them.
package model

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// Model is all that scoring raw features takes. Any whitening is multiplied
// into the first layer, so every method gives the same kind of model.
type Model struct {
	// Data is the hash of the table that it was trained on.
	Data    string
	Scaler  pca.Scaler
	Network mlp.Network
	// Whitened says that the first layer holds a whitening.
	Whitened bool
	// Regression says that the network's one output, plus Offset, estimates a target.
	// The offset is kept apart because float32 would lose a small change in a large target.
	Regression bool
	Offset     float64
}

// Bundle returns the stored form.
func (m *Model) Bundle() artifacts.Bundle {
	b := artifacts.Bundle{"data": m.Data, "mean": m.Scaler.Mean, "deviation": m.Scaler.Deviation, "whitened": m.Whitened}
	PutNetwork(b, "", m.Network)
	if m.Regression {
		b["offset"] = m.Offset
	}
	return b
}

// Decode is the inverse of Bundle. The model shares the bundle's memory.
func Decode(b artifacts.Bundle) (*Model, error) {
	m := &Model{
		Data:     artifacts.Field[string](b, "data"),
		Scaler:   pca.Scaler{Mean: artifacts.Field[[]float64](b, "mean"), Deviation: artifacts.Field[[]float64](b, "deviation")},
		Network:  GetNetwork(b, ""),
		Whitened: artifacts.Field[bool](b, "whitened"),
	}
	m.Offset, m.Regression = b["offset"].(float64)
	if len(m.Network) == 0 || len(m.Scaler.Mean) != m.Features() || len(m.Scaler.Deviation) != m.Features() {
		return nil, errors.New("it holds no network with a mean and a deviation for each input")
	}
	return m, nil
}

// Load returns a trial's model, or artifacts.ErrNotFound or artifacts.ErrDamaged.
func Load(ctx context.Context, records *repo.Records, trial string) (*Model, error) {
	b, err := records.Model(ctx, trial)
	if err != nil {
		return nil, err
	}
	m, err := Decode(b)
	if err != nil {
		return nil, fmt.Errorf("%w: the model of trial %s: %w", artifacts.ErrDamaged, trial, err)
	}
	return m, nil
}

// Features is the length of a row.
func (m *Model) Features() int { return m.Network[0].In }

// Classes is the number of logits.
func (m *Model) Classes() int { return m.Network[len(m.Network)-1].Out }

// Standardise returns raw rows as the network takes them, one after another.
// NaN is a missing cell. Each row must have Features cells.
func (m *Model) Standardise(rows [][]float64) []float32 {
	raw := pca.Rows{N: len(rows), P: m.Features(), Read: func(i int, dst []float64) { copy(dst, rows[i]) }}
	return raw.Map(m.Scaler.Apply).Float32()
}

// Score returns Classes probabilities for each raw row, and its likeliest class.
// Unless the model is whitened, they have the bits that training gave.
func (m *Model) Score(rows [][]float64) (probabilities []float32, predicted []int32, err error) {
	if err := m.checkRows(rows); err != nil {
		return nil, nil, err
	}
	if m.Whitened && len(rows) > 0 {
		probabilities, predicted = m.scoreWide(rows)
		return probabilities, predicted, nil
	}
	return m.Network.Predict(m.Standardise(rows))
}

// Estimate returns a regression's estimate for each raw row.
func (m *Model) Estimate(rows [][]float64) ([]float64, error) {
	if err := m.checkRows(rows); err != nil {
		return nil, err
	}
	if m.Whitened && len(rows) > 0 {
		estimates := mat.Col(nil, 0, m.outputsWide(rows))
		floats.AddConst(m.Offset, estimates)
		return estimates, nil
	}
	return Estimates(m.Network, m.Offset, m.Standardise(rows))
}

// Estimates adds an offset to a network's output for each standardised row.
func Estimates(n mlp.Network, offset float64, x []float32) ([]float64, error) {
	outputs, err := n.Logits(x)
	estimates := make([]float64, len(outputs))
	for i, output := range outputs {
		estimates[i] = offset + float64(output)
	}
	return estimates, err
}

func (m *Model) checkRows(rows [][]float64) error {
	for i, row := range rows {
		if len(row) != m.Features() {
			return fmt.Errorf("row %d has %d features, and the model takes %d", i, len(row), m.Features())
		}
	}
	return nil
}
