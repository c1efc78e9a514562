package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/pcacore/explain"
	"github.com/pcsweep/pcsweep/pcacore/mlp"
)

func explainerOf(job sweep.Job, background []float32) explain.Explainer {
	switch job.Explainer {
	case declared.Saliency:
		return explain.Saliency{}
	case declared.Permutation:
		return explain.Permutation{}
	}
	return explain.SHAP{Background: background, Coalitions: job.Coalitions}
}

// hasIndirect reports whether PCA is a step before the model, through which SHAP can also go.
func hasIndirect(c sweep.Config, job sweep.Job) bool {
	method := declared.TraitsOf(c[declared.Method])
	return job.Explainer == declared.SHAP && method.Fixed && !method.Activated
}

// Price estimates what Explain takes.
func (*Runner) Price(c sweep.Config, s study.Shape, job sweep.Job) study.Cost {
	shape := explain.Shape{
		Features: s.Features, Classes: max(s.Classes, 1), HiddenLayers: c.Int(declared.HiddenLayers),
		Width: int(declared.GuessWidth(c, float64(min(s.Train-1, s.Features)))), Background: min(job.Background, s.Train),
	}
	shape.Width = max(shape.Width, c.Int(declared.Width), 1)
	if declared.TraitsOf(c[declared.Method]).Start == declared.KernelPCA {
		shape.Width = max(shape.Width, declared.WithDefaults(c).Int(declared.KernelFeatures))
	}
	rows := min(job.Rows, s.HeldOut)
	if job.Explainer == declared.Permutation {
		rows = s.HeldOut
	}
	own := explainerOf(job, nil).Cost(shape, rows)
	cost := declared.Reading(s)
	shape.Features = shape.Width
	if hasIndirect(c, job) {
		own.Seconds += explainerOf(job, nil).Cost(shape, rows).Seconds
		own.Bytes = 2 * own.Bytes
	}
	cost.Seconds += own.Seconds
	cost.Bytes = own.Bytes + 12*float64(s.HeldOut)*float64(s.Features)
	return cost
}

// choose returns a sample of the places below n. It owes nothing to the
// trial's seed, so that models of one split are explained on the same rows.
func choose(purpose string, n, most int) []int {
	places := sweep.Rand(0, purpose, 0).Perm(n)
	return places[:min(most, n)]
}

// Explain explains a trial's stored model on the rows that it was tested on.
func (r *Runner) Explain(ctx context.Context, t sweep.Trial, job sweep.Job) (*repo.Explanation, error) {
	m, err := model.Load(ctx, r.repo.Records, t.ID)
	if errors.Is(err, artifacts.ErrNotFound) || errors.Is(err, artifacts.ErrDamaged) {
		return nil, study.Fail(errors.New("its model has just been lost from the store; `pcsweep explain` trains it again"))
	} else if err != nil {
		return nil, err
	}
	explained := r.newAttempt(t)
	b, err := explained.basis(ctx)
	if err != nil {
		return nil, err
	}
	test, source := b.samples(ctx, b.parts.Test, nil)
	var background mlp.Samples
	if job.Explainer == declared.SHAP && source.Err == nil {
		var rows []int
		for _, place := range choose("background", len(b.parts.Train), job.Background) {
			rows = append(rows, b.parts.Train[place])
		}
		background, source = b.samples(ctx, rows, nil)
	}
	if source.Err != nil {
		return nil, source.Err
	}

	test.X = explained.shifted(test.X, b.scaler)
	labels := test.Labels
	if b.target != nil { // the model's one output stands where a class would, and is in the target's units
		labels = make([]int32, len(test.Targets))
		test.Targets = scaled(test.Targets, b.target.deviation)
	}

	e := &repo.Explanation{}
	p := m.Features()
	if job.Explainer != declared.Permutation {
		for _, place := range choose("explained rows", len(labels), job.Rows) {
			e.Rows = append(e.Rows, int32(b.parts.Test[place]))
			e.Labels = append(e.Labels, labels[place])
			e.Inputs = append(e.Inputs, test.X[place*p:][:p]...)
		}
	}
	err = attribute(ctx, e, explainerOf(job, background.X), hasIndirect(t.Params, job), m.Network, test)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, study.Fail(fmt.Errorf("%s: %w", job.Explainer, err))
	}
	return e, nil
}

// attribute fills in an explanation of its own rows or, if it has none, of all test rows.
func attribute(ctx context.Context, e *repo.Explanation, explainer explain.Explainer, indirectly bool, n mlp.Network, test mlp.Samples) error {
	rows := test
	if e.Rows != nil {
		rows = mlp.Samples{X: e.Inputs, Labels: e.Labels}
	}
	direct, err := explainer.Explain(ctx, n, rows)
	if err != nil {
		return err
	}
	if e.Direct, err = flatten(direct, n, test); err != nil || !indirectly {
		return err
	}
	route, err := explainer.(explain.SHAP).Indirect(ctx, n, rows)
	if err != nil {
		return err
	}
	e.Indirect = &repo.Attribution{}
	e.Map = make([]float32, n[0].In*n[0].Out)
	for class := range direct.Global {
		for at, part := range slices.Concat(route.Map(class)...) {
			e.Map[at] += float32(part / float64(len(direct.Global)))
		}
	}
	if *e.Indirect, err = flatten(route.Features, n, test); err == nil {
		e.Distance, err = explain.Distance(direct, route.Features)
	}
	return err
}

// flatten returns an attribution as it is stored, with its faithfulness on the test rows.
func flatten(a *explain.Attribution, n mlp.Network, test mlp.Samples) (repo.Attribution, error) {
	flat := repo.Attribution{Importance: slices.Concat(a.Global...), Overall: a.Overall}
	for _, row := range a.Local {
		for _, value := range slices.Concat(row...) {
			flat.Values = append(flat.Values, float32(value))
		}
	}
	curves, err := explain.Faithfulness(n, test, a.Global)
	for _, curve := range curves {
		drops := slices.Repeat([]float64{math.NaN()}, repo.DropsPerClass)
		copy(drops, curve.Drops)
		flat.Drops = append(flat.Drops, drops...)
	}
	return flat, err
}
