package runner

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pcsweep/pcsweep/artifacts"
	"github.com/pcsweep/pcsweep/internal/model"
	"github.com/pcsweep/pcsweep/internal/repo"
	"github.com/pcsweep/pcsweep/internal/study"
	declared "github.com/pcsweep/pcsweep/internal/study/mlp"
	"github.com/pcsweep/pcsweep/internal/sweep"
	"github.com/pcsweep/pcsweep/internal/trial"
	"github.com/pcsweep/pcsweep/pcacore/pca"
)

// training is what a trial gave before any shift of its test rows. Every shift is scored from it.
type training struct {
	// id is that of the trial without a shift.
	id     string
	result *trial.Result
	model  artifacts.Bundle // nil unless the result is ok
}

// trainingID returns the id of the trial without its shift. It is empty if the sweep
// has no shifts, or if the trial's result or its checkpoint depends on its own run.
func (t *attempt) trainingID(checkpoints *repo.Checkpoints) string {
	_, shifts := t.Params[declared.Shift]
	if !shifts || t.standsAlone(checkpoints) {
		return ""
	}
	unshifted := t.Trial
	unshifted.Params = declared.Unshifted(t.Params)
	return t.repo.Run.Spec.WithSeed(unshifted, t.Seed).ID
}

// storedTraining returns nil unless the store has the trial's training, with its model.
func (t *attempt) storedTraining(ctx context.Context, id string) (*training, error) {
	if id == "" || id == t.ID {
		return nil, nil
	}
	result, err := t.repo.Result(ctx, id)
	if err != nil || !result.Is(trial.OK) {
		return nil, err
	}
	stored, err := t.repo.Model(ctx, id)
	if errors.Is(err, artifacts.ErrNotFound) || errors.Is(err, artifacts.ErrDamaged) {
		return nil, nil
	}
	return &training{id: id, result: result, model: stored}, err
}

// score returns the trial's own result and model.
func (t *attempt) score(ctx context.Context, trained *training) (*trial.Result, artifacts.Bundle, error) {
	was := trained.result
	result := &trial.Result{
		Status: was.Status, Error: was.Error, Note: was.Note, StoppedAt: was.StoppedAt,
		Values: maps.Clone(was.Values), Epochs: maps.Clone(was.Epochs), Predictions: was.Predictions,
	}
	if t.settings.Float(declared.Shift) == 0 {
		return result, maps.Clone(trained.model), nil
	}
	t.dropUnshiftedScores(result)
	if trained.model == nil || was.Predictions == nil {
		return result, maps.Clone(trained.model), nil
	}
	if err := t.recordShiftedScores(ctx, result, trained.model); err != nil {
		return nil, nil, err
	}
	return result, maps.Clone(trained.model), nil
}

// dropUnshiftedScores takes out what training found on the test rows, if the trial's own are shifted.
func (t *attempt) dropUnshiftedScores(result *trial.Result) {
	if t.settings.Float(declared.Shift) == 0 {
		return
	}
	result.Epochs = maps.Clone(result.Epochs)
	for name := range result.Epochs {
		if strings.HasPrefix(name, testPrefix) {
			delete(result.Epochs, name)
			delete(result.Values, name)
		}
	}
}

func (t *attempt) recordShiftedScores(ctx context.Context, result *trial.Result, stored artifacts.Bundle) error {
	m, err := model.Decode(stored)
	if err != nil {
		return study.Fail(err)
	}
	plain, err := t.plainInputs(ctx)
	if err != nil {
		return err
	}
	test := plain.heldOut[0]
	test.X = t.shifted(test.X, plain.scaler)
	if err := recordScores(result, m.Network, test, plain.target); err != nil {
		return study.Fail(err)
	}
	if plain.target != nil { // as the model's outputs are
		test.Targets = scaled(test.Targets, plain.target.deviation)
	}
	score, err := m.Network.Score(test.Samples)
	if err != nil {
		return study.Fail(err)
	}
	var unscaled *targetScale
	if plain.target != nil {
		unscaled = &targetScale{deviation: 1}
	}
	for _, s := range epochScores(score, unscaled) {
		result.Values[testPrefix+s.name] = s.value
	}
	return nil
}

// shifted returns standardised rows with each feature moved by the trial's shift. The split's seed draws which move up and which down.
func (t *attempt) shifted(x []float32, scaler pca.Scaler) []float32 {
	shift := float32(t.settings.Float(declared.Shift))
	if shift == 0 {
		return x
	}
	rng := sweep.Rand(t.Split.SeedFor(t.Seed), "shift", 0)
	moved := slices.Clone(x)
	p := len(scaler.Deviation)
	for j, deviation := range scaler.Deviation {
		step := shift
		if rng.IntN(2) == 0 {
			step = -shift
		}
		for at := j; at < len(moved) && deviation > 0; at += p {
			moved[at] += step
		}
	}
	return moved
}
