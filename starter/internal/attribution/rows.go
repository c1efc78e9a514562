// Package attribution explains a stored model's answers on new rows, and ranks features by their importance.
package attribution

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	studied "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

// Row is what each feature adds to the model's answer for one row.
type Row struct {
	// Class is the likeliest one, whose logit Values explains. A regression has an Estimate in its place.
	Class    int
	Estimate float64
	Values   []float64
}

// TrainingRows draws at most so many of the raw rows that a trial's split gives to training, and returns their places in the table.
func TrainingRows(ctx context.Context, l *repo.Repo, t sweep.Trial, purpose string, most int) (rows [][]float64, places []int, err error) {
	const heldBytes = 64 << 20
	table, err := l.Table(ctx, t.Data, heldBytes)
	if err != nil {
		return nil, nil, err
	}
	parts, err := table.Outline.Split(t.Split, t.Seed)
	if err != nil {
		return nil, nil, err
	}
	for _, i := range sweep.Rand(0, purpose, 0).Perm(len(parts.Train))[:min(most, len(parts.Train))] {
		places = append(places, parts.Train[i])
	}
	slices.Sort(places) // a large table is quick to read only in order
	reader := table.Rows(ctx, places)
	for i := range places {
		row := make([]float64, table.Features)
		reader.Read(i, row)
		rows = append(rows, row)
	}
	return rows, places, reader.Err
}

// NewExplainer returns the job's explainer for a trial's model. Rows without labels rule out permutation.
func NewExplainer(ctx context.Context, l *repo.Repo, t sweep.Trial, m *model.Model, job sweep.Job) (explain.Explainer, error) {
	if job.Explainer == studied.Saliency {
		return explain.Saliency{}, nil
	}
	background, _, err := TrainingRows(ctx, l, t, "background", job.Background)
	if err != nil {
		return nil, err
	}
	return explain.SHAP{Background: m.Standardise(background), Coalitions: job.Coalitions}, nil
}

// Explain explains raw rows. It tells progress how many are done.
func Explain(ctx context.Context, explainer explain.Explainer, m *model.Model, raw [][]float64, progress func(done int)) (rows []Row, err error) {
	const rowsAtOnce = 16
	for block := range slices.Chunk(raw, rowsAtOnce) {
		answers, err := answer(m, block)
		if err != nil {
			return nil, err
		}
		found, err := explainer.Explain(ctx, m.Network, mlp.Samples{X: m.Standardise(block)})
		if err != nil {
			return nil, fmt.Errorf("explaining the rows %d to %d: %w", len(rows), len(rows)+len(block)-1, err)
		}
		for i, row := range answers {
			row.Values = found.Local[i][row.Class]
			rows = append(rows, row)
		}
		progress(len(rows))
	}
	return rows, nil
}

func answer(m *model.Model, block [][]float64) (rows []Row, err error) {
	if m.Regression {
		estimates, err := m.Estimate(block)
		for _, estimate := range estimates {
			rows = append(rows, Row{Estimate: estimate})
		}
		return rows, err
	}
	_, classes, err := m.Score(block)
	for _, class := range classes {
		rows = append(rows, Row{Class: int(class)})
	}
	return rows, err
}

// Importance is each feature's mean magnitude over some rows.
func Importance(rows []Row) []float64 {
	importance := make([]float64, len(rows[0].Values))
	for _, row := range rows {
		for j, value := range row.Values {
			importance[j] += math.Abs(value) / float64(len(rows))
		}
	}
	return importance
}
