// Package model stores trained classifiers and scores raw rows with them.
package model

import (
	"context"
	"errors"
	"fmt"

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
}

// Bundle returns the stored form.
func (m *Model) Bundle() artifacts.Bundle {
	b := artifacts.Bundle{"data": m.Data, "mean": m.Scaler.Mean, "deviation": m.Scaler.Deviation, "whitened": m.Whitened}
	PutNetwork(b, "", m.Network)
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
	for i, row := range rows {
		if len(row) != m.Features() {
			return nil, nil, fmt.Errorf("row %d has %d features, and the model takes %d", i, len(row), m.Features())
		}
	}
	if m.Whitened && len(rows) > 0 {
		probabilities, predicted = m.scoreWide(rows)
		return probabilities, predicted, nil
	}
	return m.Network.Predict(m.Standardise(rows))
}
